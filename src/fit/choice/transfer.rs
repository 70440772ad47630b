//! Carries weights into a larger network of the same family.

use std::collections::HashMap;

use crate::DynNetwork;
use crate::layout::Placed;

/// For each weight of `new`, its value in `old`. The old copies of a block are spread evenly among the new ones, and
/// old neurons come first in their layer.
pub fn kept(old: &DynNetwork, new: &DynNetwork) -> Vec<Option<f64>> {
    let (mut kept, targets) = (vec![None; new.params().len()], copies(new));
    for (name, sources) in copies(old) {
        let Some(targets) = targets.get(&name) else { continue };
        for (index, source) in sources.iter().enumerate() {
            let target = &targets[index * targets.len() / sources.len()];
            let [from, to] = [source, target].map(|tensor| tensor.shape.last().copied().unwrap_or(1));
            for entry in 0..source.count() {
                kept[target.index(entry / from * to + entry % from)] =
                    Some(old.params()[source.index(entry)]);
            }
        }
    }
    kept
}

/// Each tensor's copies, by its field and its place in that.
fn copies(net: &DynNetwork) -> HashMap<(String, usize), Vec<Placed<'_>>> {
    let (mut copies, mut seen) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
    for tensor in net.layout().tensors() {
        let place =
            *seen.entry((tensor.field.name, tensor.copy)).and_modify(|place| *place += 1).or_insert(0);
        copies.entry((tensor.field.name.to_owned(), place)).or_default().push(tensor);
    }
    copies
}
