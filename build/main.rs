//! Tells cargo what `include_dir!` embeds, and builds the engine of `cardlaw export` if that is asked for.

#[cfg(feature = "export-if-possible")]
mod engine;

fn main() {
    println!("cargo::rerun-if-changed=stdlib");
    println!("cargo::rerun-if-changed=examples");
    println!("cargo::rerun-if-changed=src/table/page");
    println!("cargo::rustc-check-cfg=cfg(has_engine)");
    #[cfg(feature = "export-if-possible")]
    engine::embed();
}
