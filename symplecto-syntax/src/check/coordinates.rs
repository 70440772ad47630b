//! A block that changes the symplectic form may stand only in the C of `C^-1 o A o C`.

use super::Checked;
use crate::ast::{Block, Map, Name, Size};
use crate::error::{Place, Result};

/// A block that changes the form.
type Found<'a> = Option<(Block, &'a Place)>;

/// The part that is the network's learned coordinates, if it has any.
pub fn coordinates(body: &Map, checked: &Checked) -> Result<Option<usize>> {
    // A part comes after those that it uses.
    let mut in_parts = Vec::new();
    for part in &checked.parts {
        in_parts.push(find(part.map, checked, &in_parts));
    }
    let Some(mut stray) = find(body, checked, &in_parts) else { return Ok(None) };
    // A power of a conjugation keeps the same form.
    let mut map = body;
    loop {
        map = match map {
            Map::Power { base, .. } => base,
            Map::Part(name) => checked.parts[index(name, checked)].map,
            _ => break,
        };
    }
    if let Map::Composition(maps) = map
        && let [Map::Power { base, inverse: true, count: Size::Literal(1) }, middle @ .., Map::Part(c)] =
            &maps[..]
        && matches!(&**base, Map::Part(inverted) if inverted.text == c.text)
    {
        match middle.iter().find_map(|map| find(map, checked, &in_parts)) {
            Some(inside) => stray = inside,
            None => return Ok(Some(index(c, checked))),
        }
    }
    Err(stray.1.error(format!(
        "`{0}` is not symplectic, so it can only change the coordinates of the whole network: \
         write `C^-1 o A o C where C = {0}(S) o …`, with no such block in A",
        stray.0.spelling()
    )))
}

fn index(name: &Name, checked: &Checked) -> usize {
    checked.parts.iter().position(|part| part.name.text == name.text).expect("every part was visited")
}

fn find<'a>(map: &'a Map, checked: &Checked, in_parts: &[Found<'a>]) -> Found<'a> {
    match map {
        Map::Block { kind, place, .. } => kind.changes_form().then_some((*kind, place)),
        Map::Part(name) => in_parts[index(name, checked)],
        Map::Composition(maps) => maps.iter().find_map(|map| find(map, checked, in_parts)),
        Map::Power { base: inner, .. }
        | Map::Copies { body: inner, .. }
        | Map::Reversible { half: inner, .. } => find(inner, checked, in_parts),
    }
}
