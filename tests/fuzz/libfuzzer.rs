//! Runs the target that `TARGET` names under libFuzzer.

#![no_main]

mod targets;

use std::sync::LazyLock;

static CHOSEN: LazyLock<targets::Target> = LazyLock::new(|| {
    let wanted = std::env::var("TARGET").unwrap_or_default();
    targets::TARGETS.iter().find(|(name, _)| *name == wanted).expect("TARGET names a target").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    CHOSEN(bytes);
});
