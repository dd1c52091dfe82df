//! Gathers what `include_dir!` embeds, and builds the engine of `cardlaw export` if that is asked for.

#[cfg(feature = "export-if-possible")]
mod engine;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=stdlib");
    println!("cargo::rerun-if-changed=examples");
    println!("cargo::rerun-if-changed=src/table/page");
    copy_bundles(&empty_folder("stdlib")?)?;
    // The command embeds this folder, which stays empty in a build with no engine.
    let _web = empty_folder("web")?;
    #[cfg(feature = "export-if-possible")]
    engine::build(&_web);
    Ok(())
}

fn empty_folder(name: &str) -> io::Result<PathBuf> {
    let folder = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir(&folder)?;
    Ok(folder)
}

/// The bundles' own scenarios, in `NAME.test.law`, are left out, or every exported page would carry them.
fn copy_bundles(out: &Path) -> io::Result<()> {
    for entry in fs::read_dir("stdlib")? {
        let name = entry?.file_name();
        if name.to_string_lossy().strip_suffix(".law").is_some_and(|stem| !stem.contains('.')) {
            fs::copy(Path::new("stdlib").join(&name), out.join(&name))?;
        }
    }
    Ok(())
}
