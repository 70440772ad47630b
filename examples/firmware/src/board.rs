//! Output, exit and measurements on QEMU's MPS2 board. Nothing here is needed to run a network.

use core::hint::black_box;

use cortex_m::peripheral::{SYST, syst::SystClkSource};
use cortex_m_semihosting::{debug, export::hstdout_str};

/// Prints `label: number`. `core::fmt` would add more flash than the network's code.
pub fn print(label: &str, number: u32) {
    hstdout_str(label);
    hstdout_str(": ");
    for place in (0..=number.checked_ilog10().unwrap_or(0)).rev() {
        let digit = number / 10u32.pow(place) % 10;
        hstdout_str(["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"][digit as usize]);
    }
    hstdout_str("\n");
}

/// Ends the emulator, with status 0 if `passed`.
pub fn exit(passed: bool) -> ! {
    hstdout_str(if passed { "passed\n" } else { "FAILED\n" });
    debug::exit(if passed { debug::EXIT_SUCCESS } else { debug::EXIT_FAILURE });
    loop {
        cortex_m::asm::wfi();
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    hstdout_str("panicked\n");
    exit(false)
}

/// What a piece of work took.
pub struct Cost {
    /// Instructions, to the nearest 40.
    pub instructions: u32,
    /// Bytes of stack.
    pub stack: u32,
}

/// Runs `work` over a stack filled with a pattern, and sees how much of the pattern is gone.
pub fn measure<R>(timer: &mut SYST, work: fn() -> R) -> (R, Cost) {
    const PATTERN: u32 = 0xC0FF_EE11;
    // The timer runs at 25 MHz, and QEMU is set to one instruction a nanosecond.
    const INSTRUCTIONS_PER_TICK: u32 = 40;
    const TICKS: u32 = (1 << 24) - 1;

    let (bottom, top) = (cortex_m_rt::heap_start(), cortex_m::register::msp::read() as *mut u32);
    let mut word = bottom;
    while word < top {
        // SAFETY: the RAM between the statics and the stack pointer is unused, and no interrupt is enabled.
        unsafe { word.write_volatile(PATTERN) };
        word = word.wrapping_add(1);
    }

    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(TICKS);
    timer.clear_current();
    timer.enable_counter();
    // Through an opaque pointer, so that no part of the work's frame is merged into this one.
    let result = black_box(work)();
    let instructions = (TICKS - SYST::get_current()) * INSTRUCTIONS_PER_TICK;

    word = bottom;
    // SAFETY: as above; every word in this range has been written.
    while word < top && unsafe { word.read_volatile() } == PATTERN {
        word = word.wrapping_add(1);
    }
    (result, Cost { instructions, stack: (top.addr() - word.addr()) as u32 })
}
