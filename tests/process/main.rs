//! What concerns a fit's whole process: its memory, and faer's global setting.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use symplecto::Dataset;
use symplecto::prelude::*;

static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Measuring;

// SAFETY: it only counts, and leaves the work to the system's allocator.
unsafe impl GlobalAlloc for Measuring {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(HELD.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Measuring = Measuring;

/// Pairs of a kick that is different in each plane.
fn kicks(planes: usize, count: usize) -> Dataset {
    let inputs = Vec::from_iter((0..2 * planes * count).map(|i| ((i * i) as f64).sin()));
    let kicked = |z: &[f64]| {
        Vec::from_iter((0..z.len()).map(|c| z[c] + c.checked_sub(planes).map_or(0.0, |q| 0.3 * z[q].sin())))
    };
    let targets = inputs.chunks(2 * planes).flat_map(kicked).collect();
    Dataset::from_pairs(planes, inputs, targets, Vec::new()).unwrap()
}

#[test]
fn a_million_weights_at_fifty_planes_take_no_jacobian_of_gigabytes() {
    let mut net = DynNetwork::<f64>::new(
        "pSh(V) o [pSh(G) o qSh(F); 10] where F, G: mlp(1000), V: each(|q| k * q * q; k = 0.01)",
        50,
        0,
    )
    .unwrap();
    assert!(net.params().len() > 1_000_000);
    Fit::new().threads(2).iterations(1).run(&mut net, &kicks(50, 20)).unwrap();
    let megabytes = PEAK.load(Relaxed) / 1_000_000;
    // The rows of one sample alone would add 800 MB.
    assert!(megabytes < 900, "{megabytes} MB");
}

#[test]
fn a_fit_does_not_need_faers_global_parallelism() {
    faer::disable_global_parallelism();
    let mut net = DynNetwork::<f64>::new("pSh(V) where V: each(|q| k * cos(q); k = 1.0)", 2, 0).unwrap();
    assert!(net.fit(&kicks(2, 100)).unwrap().training_error < 1e-28);
}
