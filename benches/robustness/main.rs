//! What `fit` makes of dirty data, how truthful its report is, and what each of its heuristics is worth.
//!
//! ```text
//! cargo bench --bench robustness -- sweep [CASES]
//! cargo bench --bench robustness -- validation [CASES]
//! cargo bench --bench robustness -- heuristics [NAME ...]
//! ```

mod heuristics;
mod sweep;
mod systems;
mod validation;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let cases = |default: u64| words.get(1).map_or(Ok(default), |count| count.parse());
    match Vec::from_iter(words.iter().map(String::as_str))[..] {
        [] | ["sweep", ..] => sweep::run(cases(24)?),
        ["validation", ..] => validation::run(cases(105)?),
        ["heuristics", ref names @ ..] => heuristics::run(names),
        _ => return Err("take sweep, validation or heuristics".into()),
    }
    Ok(())
}
