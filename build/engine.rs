//! Builds `web/` as WebAssembly with a second cargo, and gathers the JavaScript package and the page's own files.

use std::collections::BTreeSet;
use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use flate2::Compression;
use flate2::write::GzEncoder;
use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";
/// As much as the command gives each of its threads.
const STACK_BYTES: usize = 16 << 20;
const SOURCES: [&str; 6] = ["Cargo.toml", "Cargo.lock", "lang", "solver", "src", "web"];

struct Toolchain {
    cargo: PathBuf,
    rustc: PathBuf,
}

/// A path that whoever builds may choose. A relative one starts from the repository.
fn setting(name: &str) -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed={name}");
    std::path::absolute(env::var_os(name)?).ok()
}

fn from_cargo(name: &str) -> PathBuf {
    env::var_os(name).unwrap_or_default().into()
}

pub fn build(out: &Path) {
    let toolchain = match setting("CARDLAW_WASM_TOOLCHAIN") {
        Some(folder) => Toolchain { cargo: folder.join("bin/cargo"), rustc: folder.join("bin/rustc") },
        None => Toolchain { cargo: from_cargo("CARGO"), rustc: from_cargo("RUSTC") },
    };
    match toolchain.sysroot() {
        Err(lack) if cfg!(feature = "export") => println!("cargo::error={lack}"),
        Err(lack) => println!("cargo::warning=`cardlaw export` is left out: {lack}"),
        Ok(sysroot) => {
            if let Err(error) = toolchain.compile(&sysroot).and_then(|module| gather(&module, out)) {
                panic!("the engine of `cardlaw export` cannot be built: {error}");
            }
        }
    }
}

impl Toolchain {
    /// Its folder, if it can build the engine. The error says what to do.
    fn sysroot(&self) -> Result<PathBuf, String> {
        if !Path::new("web/Cargo.toml").exists() {
            return Err(
                "these sources have no `web/`; run `cargo install --path . --features export` in a clone".into()
            );
        }
        let answer = Command::new(&self.rustc).args(["--print", "sysroot"]).output().map_err(|error| {
            let help = "CARDLAW_WASM_TOOLCHAIN must name a folder with `bin/cargo` and `bin/rustc`";
            format!("`{}` does not run ({}); {help}", self.rustc.display(), error.kind())
        })?;
        let sysroot = PathBuf::from(String::from_utf8_lossy(&answer.stdout).trim());
        let targets = sysroot.join("lib/rustlib");
        if targets.join(TARGET).is_dir() {
            return Ok(sysroot);
        }
        // The next build must notice that the target has been added.
        println!("cargo::rerun-if-changed={}", targets.display());
        Err(format!("this Rust has no WebAssembly target; run `rustup target add {TARGET}`, and build again"))
    }

    fn compile(&self, sysroot: &Path) -> Result<PathBuf, Box<dyn Error>> {
        SOURCES.iter().for_each(|source| println!("cargo::rerun-if-changed={source}"));
        let folder = setting("CARDLAW_WASM_TARGET_DIR").unwrap_or_else(|| from_cargo("OUT_DIR").join("engine"));
        // Messages of panics hold the paths of sources, and an exported page must not tell where it was built.
        let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from);
        let places =
            [env::home_dir(), cargo_home, Some(sysroot.into()), Some(env::current_dir()?), Some(folder.clone())];
        let mut flags = vec![format!("-Clink-arg=-zstack-size={STACK_BYTES}")];
        flags.extend(places.iter().flatten().map(|place| format!("--remap-path-prefix={}=", place.display())));

        let mut cargo = Command::new(&self.cargo);
        cargo.args(["build", "--locked", "--package", "cardlaw-web", "--profile", "web", "--target", TARGET]);
        cargo.arg("--target-dir").arg(&folder);
        cargo.env("RUSTC", &self.rustc).env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        // These describe the outer build, which may be clippy's.
        let outer = ["CARGO_CFG_", "CARGO_FEATURE_", "RUSTC_WORKSPACE_WRAPPER"];
        for (name, _) in env::vars_os() {
            if outer.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                cargo.env_remove(name);
            }
        }
        if !cargo.status()?.success() {
            return Err("cargo failed, as it says above".into());
        }
        Ok(folder.join(TARGET).join("web/cardlaw_web.wasm"))
    }
}

fn entries(folder: &Path) -> io::Result<BTreeSet<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

/// The fields of a JavaScript object, from each file's path to its text. Rust's quoting of a text is JavaScript's too.
fn texts(folder: &Path, prefix: &str) -> Result<String, Box<dyn Error>> {
    let mut fields = String::new();
    for path in entries(folder)? {
        let name = format!("{prefix}{}", path.strip_prefix(folder)?.display());
        if path.is_dir() {
            fields += &texts(&path, &format!("{name}/"))?;
        } else if let Ok(text) = fs::read_to_string(&path) {
            fields += &format!("  {name:?}: {text:?},\n");
        }
    }
    Ok(fields)
}

/// Copies `web/page` and `web/package`, and adds `examples.js`, `engine.js` and `engine_bg.wasm.gz` to the second.
fn gather(module: &Path, out: &Path) -> Result<(), Box<dyn Error>> {
    for folder in ["page", "package"] {
        fs::create_dir(out.join(folder))?;
        for file in entries(&Path::new("web").join(folder))? {
            fs::copy(&file, out.join(file.strip_prefix("web")?))?;
        }
    }
    let mut examples = String::new();
    for folder in entries(Path::new("examples"))?.into_iter().filter(|path| path.is_dir()) {
        let name = folder.strip_prefix("examples")?.to_string_lossy();
        examples += &format!("{name:?}: {{\n{}}},\n", texts(&folder, "")?);
    }
    fs::write(out.join("package/examples.js"), format!("export const examples = {{\n{examples}}};\n"))?;
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("engine").web(true)?.omit_default_module_path(false);
    let mut output = bindgen.remove_name_section(true).remove_producers_section(true).generate_output()?;
    fs::write(out.join("package/engine.js"), output.js())?;
    let mut packed = GzEncoder::new(fs::File::create(out.join("package/engine_bg.wasm.gz"))?, Compression::best());
    packed.write_all(&output.wasm_mut().emit_wasm())?;
    packed.finish()?;
    Ok(())
}
