//! Tells cargo what `include_dir!` embeds, and builds the engine of `cardlaw export` if that is asked for.

#[cfg(feature = "export-if-possible")]
mod engine;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=stdlib");
    println!("cargo::rerun-if-changed=examples");
    println!("cargo::rerun-if-changed=src/table/page");
    // The command embeds this folder, which stays empty in a build with no engine.
    let web = std::path::Path::new(&std::env::var_os("OUT_DIR").unwrap_or_default()).join("web");
    if web.exists() {
        std::fs::remove_dir_all(&web)?;
    }
    std::fs::create_dir(&web)?;
    #[cfg(feature = "export-if-possible")]
    engine::build(&web);
    Ok(())
}
