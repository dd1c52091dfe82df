//! What the build script has made of `web/`.

use cardlaw::{Error, ErrorCode};
use include_dir::{Dir, include_dir};

static WEB: Dir = include_dir!("$OUT_DIR/web");

pub struct Engine {
    /// The WebAssembly module, in gzip.
    pub module: &'static [u8],
}

impl Engine {
    pub fn built_in() -> Result<Engine, Error> {
        let module = WEB.get_file("package/engine_bg.wasm.gz").ok_or_else(|| {
            let help = "run `rustup target add wasm32-unknown-unknown`, and then, in cardlaw's folder, \
                `cargo install --path . --features export` or `pip install --force-reinstall ./python`";
            Error::new(ErrorCode::Unavailable, "this cardlaw was built without the engine for browsers", help)
        })?;
        Ok(Engine { module: module.contents() })
    }

    /// The name and the text of each file of `page` or `package`, but for the module.
    pub fn files(&self, folder: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
        let files = WEB.get_dir(folder).into_iter().flat_map(Dir::files);
        files.filter_map(|file| file.path().file_name()?.to_str().zip(file.contents_utf8()))
    }
}
