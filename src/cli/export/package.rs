//! Writes the JavaScript package.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use cardlaw::Error;
use flate2::read::GzDecoder;
use serde_json::Value;

use super::engine::Engine;

const MANIFEST: &str = "package.json";

fn manifest(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_default()
}

/// The folder must be new or empty, or hold an earlier copy.
pub fn write(engine: &Engine, folder: &Path) -> Result<(), Error> {
    let mut own =
        engine.files("package").find(|(name, _)| *name == MANIFEST).map_or(Value::Null, |(_, text)| manifest(text));
    own["version"] = env!("CARGO_PKG_VERSION").into();
    let earlier = manifest(&fs::read_to_string(folder.join(MANIFEST)).unwrap_or_default());
    let is_ours = ["name", "description"].iter().all(|field| earlier[field] == own[field]);
    if !is_ours && fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::unwritable(folder, "it holds something other than the package of an earlier run"));
    }
    let write_all = || {
        fs::create_dir_all(folder)?;
        // The manifest comes first, so that a run which is cut short can be made again.
        fs::write(folder.join(MANIFEST), format!("{own:#}\n"))?;
        for (name, text) in engine.files("package").filter(|(name, _)| *name != MANIFEST) {
            fs::write(folder.join(name), text)?;
        }
        io::copy(&mut GzDecoder::new(engine.module), &mut File::create(folder.join("engine_bg.wasm"))?)
    };
    write_all().map(drop).map_err(|error| Error::unwritable(folder, error.kind()))
}
