//! Sets the page. All text passes through [`text`], whoever wrote it.

use html_escape::encode_text as text;

use super::subject::{Set, Subject};
use super::{residuals, structure};
use crate::fit::{Grade, Report};
use crate::layout::Role;
use crate::report::figure::power_of_ten;
use crate::verdict::{Conclusion, Verdict};

/// The most pairs that are listed as set aside. The table of residuals marks them too.
const LISTED: usize = 100;

/// A figure under a heading.
pub(super) struct Section {
    pub(super) heading: &'static str,
    pub(super) file: &'static str,
    pub(super) svg: Option<String>,
    pub(super) caption: String,
}

pub(super) fn page(subject: &Subject, verdict: &Verdict, sections: &[Section]) -> String {
    let figure = |section: &Section| {
        let (svg, caption) = (section.svg.as_deref().unwrap_or(""), text(&section.caption));
        format!(
            "<h2>{}</h2>\n<figure>\n{svg}<figcaption>{caption}</figcaption>\n</figure>\n",
            section.heading
        )
    };
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{style}</style>\n</head>\n<body>\n<h1>{title}</h1>\n\
         {grade}{verdict}{headlines}{figures}{network}{data}<footer>Made by symplecto {version}.</footer>\n</body>\n</html>\n",
        title = text(&subject.title),
        style = include_str!("style.css"),
        grade = subject.fit.map_or(String::new(), grade),
        verdict = banner(verdict),
        headlines = headlines(subject),
        figures = sections.iter().map(figure).collect::<String>(),
        network = network(subject),
        data = data(subject),
        version = env!("CARGO_PKG_VERSION"),
    )
}

/// A line made for a terminal, with 1.2e-9 as 1.2 × 10⁻⁹ and without the marks around code.
fn typeset(line: &str) -> String {
    let word = |word: &str| {
        let bare = word.trim_end_matches([',', '.']);
        let number = bare.split_once('e').filter(|(digits, _)| digits.parse::<f64>().is_ok());
        match number.and_then(|(digits, exponent)| Some((digits.replace('-', "−"), exponent.parse().ok()?)))
        {
            Some((digits, 0)) => digits + &word[bare.len()..],
            Some((digits, exponent)) => {
                format!("{digits} × {}{}", power_of_ten(exponent), &word[bare.len()..])
            }
            None => word.replace('`', ""),
        }
    };
    line.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

fn scientific(x: f64) -> String {
    if x.is_finite() { typeset(&format!("{x:.1e}")) } else { "not finite".into() }
}

fn each(tag: &str, items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    items.into_iter().map(|item| format!("<{tag}>{}</{tag}>\n", text(item.as_ref()))).collect()
}

fn grade(fit: &Report) -> String {
    let class = match fit.grade {
        Grade::Holds => "good",
        Grade::HoldsInPart => "partial",
        Grade::DoesNotHold => "bad",
    };
    let sentence = |(label, text): (&str, String)| {
        typeset(&format!("{}{}: {text}.", label[..1].to_uppercase(), &label[1..]))
    };
    let details = each("p", fit.findings(LISTED).into_iter().map(sentence));
    format!(
        "<section class=\"verdict {class}\">\n<strong>The map {}</strong>\n{details}</section>\n",
        fit.grade
    )
}

fn banner(verdict: &Verdict) -> String {
    let (class, heading) = match verdict.conclusion {
        Conclusion::Consistent => ("good", "consistent with a symplectic map"),
        Conclusion::NotSymplectic if verdict.followed == verdict.causes => {
            ("good", "not symplectic, which the map allows for")
        }
        Conclusion::NotSymplectic => ("bad", "not symplectic"),
        Conclusion::CannotTell => ("open", "cannot tell"),
    };

    let details = each("p", verdict.to_string().lines().skip(1).map(typeset));
    format!(
        "<section class=\"verdict {class}\">\n<strong>Verdict on the data: {heading}</strong>\n{details}</section>\n"
    )
}

fn headlines(subject: &Subject) -> String {
    let measured = |set: Set| (scientific(residuals::mean_square(subject, set)), format!("{} mse", set.name));
    let mut tiles: Vec<_> = subject.sets().map(measured).collect();
    if let Some(error) = subject.fit.and_then(|fit| fit.validation_error) {
        tiles.insert(1, (scientific(error), "validation mse".into()));
    }
    if let Some(rollouts) = subject.fit.and_then(|fit| fit.rollouts.as_ref()) {
        tiles.push((
            format!("{} of {}", rollouts.horizon, rollouts.errors.len()),
            format!(
                "validation steps held{}",
                if subject.fit.is_some_and(Report::is_noisy) { ", from noisy rows" } else { "" }
            ),
        ));
    }
    tiles.push((subject.weights.len().to_string(), "weights".into()));
    let tile = |(value, name): &(String, String)| format!("<div><b>{value}</b>{name}</div>\n");
    format!("<section class=\"tiles\">\n{}</section>\n", tiles.iter().map(tile).collect::<String>())
}

fn network(subject: &Subject) -> String {
    let layout = subject.model.layout();
    let damped = layout.tensors().any(|tensor| tensor.role == Role::Rate);
    let found = structure::measure(subject, damped);
    let law = if damped { "JᵀΩJ − cΩ" } else { "JᵀΩJ − Ω" };
    let mut rows = vec![
        ("Size".to_owned(), format!("N = {}, in {}", subject.planes(), subject.model.precision())),
        (format!("Symplecticity: largest {law}, relative to Ω"), scientific(found.form_error)),
        (
            "Inverse: largest f⁻¹(f(z)) − z, relative to the data's spread".into(),
            scientific(found.inverse_error),
        ),
    ];
    if let Some(part) = layout.coordinates {
        let form = format!("the one that the learned coordinates {part} pull back, and not Ω");
        rows[1] = (if damped { "Form kept, but for friction" } else { "Form kept" }.to_owned(), form);
    } else if damped {
        let [low, high] = [found.factors.0, found.factors.1].map(|c| format!("{c:.6}"));
        rows.insert(
            2,
            ("The factor c, from Damp".into(), if low == high { low } else { format!("{low} to {high}") }),
        );
    }
    rows.extend(subject.constants().into_iter().map(|constant| ("Constant".into(), typeset(&constant))));
    let row = |(name, value): &(String, String)| {
        format!("<tr><th>{}</th><td>{}</td></tr>\n", text(name), text(value))
    };
    let fill = |formula: String, value: &f64| formula.replacen("{}", &value.to_string(), 1);
    let formula = each("pre", [layout.constants.iter().fold(layout.formula.into(), fill)]);
    format!("<h2>Network</h2>\n{formula}<table>\n{}</table>\n", rows.iter().map(row).collect::<String>())
}

fn data(subject: &Subject) -> String {
    let mut notes = subject.notes.clone();
    for Set { name, data, .. } in subject.sets() {
        let (count, rows) = (data.len(), residuals::rows(subject, data));
        let mut note = format!("There are {count} {name} pairs.");
        if count > residuals::COMPLETE {
            note +=
                &format!(" Their mean squared error is that of an even sample of {}.", residuals::COMPLETE);
        }
        if rows < count {
            note += &format!(" The file of residuals holds an even sample of {rows}.");
        }
        notes.push(note);
    }
    format!("<h2>Data</h2>\n<ul>\n{}</ul>\n", each("li", notes))
}
