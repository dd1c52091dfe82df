//! Runs the target that `TARGET` names under libFuzzer, and first writes its seeds to the folder `CORPUS`.

#![no_main]

mod targets;

use std::path::Path;
use std::sync::LazyLock;

static CHOSEN: LazyLock<&targets::Target> = LazyLock::new(|| {
    let wanted = std::env::var("TARGET").unwrap_or_default();
    targets::TARGETS.iter().find(|target| target.name == wanted).expect("TARGET names a target")
});

fn write_seeds() {
    let Some(corpus) = std::env::var_os("CORPUS") else { return };
    for (number, seed) in (CHOSEN.seeds)().iter().enumerate() {
        std::fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |bytes: &[u8]| {
    (CHOSEN.run)(bytes);
});
