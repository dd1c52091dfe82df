//! Folds the table's page, the engine and a game into one HTML file.
//!
//! Each script becomes a `data:` address, and an import map names them. A worker has no such map, so its imports are
//! replaced by their addresses.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use cardlaw::table::{EmbeddedArt, Export, Image, data_address, page_files};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};

use super::engine::Engine;
use crate::cli::output::Failure;

/// It tells an earlier export from any other page.
pub const OPENING: &str = "<!doctype html><!-- cardlaw export -->";

/// No source that it allows is on a network.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval' data:; worker-src data:; \
    style-src 'unsafe-inline'; img-src data: blob:; base-uri 'none'; form-action 'none'";

const WORKER: &str = "worker.js";

type Files = BTreeMap<&'static str, &'static str>;

/// Z85, which is a sixteenth shorter than base 64. `~` stands for `<`, which could end the element. `web/page/worker.js`
/// reads it.
fn base85(bytes: &[u8]) -> String {
    let mut padded = bytes.to_vec();
    padded.resize(bytes.len().next_multiple_of(4), 0);
    z85::encode(padded).replace('<', "~")
}

/// Without a `<`, nothing in it can end the element, whatever a card says.
fn json_element(attributes: &str, value: &Value) -> String {
    format!("<script {attributes}>{}</script>\n", value.to_string().replace('<', "\\u003c"))
}

/// The address of a script, with what `resolve` gives for the name of each file that it imports. Its indents are left
/// out to save room, so no script may have a string that runs over several lines.
fn script_address(text: &str, resolve: &dyn Fn(&str) -> String) -> String {
    // Escaping only what an address cannot hold is a fifth shorter than base 64.
    const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b'#');
    let relink = |line: &str| {
        let (start, path) = line.strip_suffix(';')?.rsplit_once(" from ")?;
        let name = path.trim_matches(['"', '\'']).strip_prefix('.')?.rsplit('/').next()?;
        Some(format!("{start} from {};", Value::from(resolve(name))))
    };
    let lines: Vec<String> =
        text.lines().map(str::trim_start).map(|line| relink(line).unwrap_or_else(|| line.to_owned())).collect();
    format!("data:text/javascript,{}", utf8_percent_encode(&lines.join("\n"), ESCAPED))
}

fn worker_address(files: &Files, name: &str) -> String {
    script_address(files[name], &|import| worker_address(files, import))
}

/// `index.html`, with all that its head links to in place of the links.
fn inlined(files: &Files) -> String {
    let style = |name: &str| format!("<style>\n{}</style>\n", files[name]);
    let inline = |line: &str| {
        let linked =
            line.split_once(" href=\"").or(line.split_once(" src=\"")).and_then(|(_, rest)| rest.split('"').next());
        match linked {
            Some(name) if name.ends_with(".css") => style(name),
            Some(name) if name.ends_with(".svg") => {
                line.replace(name, &data_address("image/svg+xml", files[name])) + "\n"
            }
            Some(name) if name.ends_with(".js") => {
                let scripts = files.iter().filter(|(name, _)| name.ends_with(".js") && **name != WORKER);
                let imports: Value =
                    scripts.map(|(&name, text)| (name, script_address(text, &str::to_owned))).collect();
                let map = json_element("type=\"importmap\"", &json!({ "imports": imports }));
                format!("{}{map}<script type=\"module\">import \"{name}\";</script>\n", style("exported.css"))
            }
            _ if line.contains("<meta charset") => {
                format!("{line}\n<meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\" />\n")
            }
            _ => format!("{line}\n"),
        }
    };
    files["index.html"].lines().skip(1).map(inline).collect()
}

/// `web/page/types.d.ts` describes the data.
pub fn html(
    engine: &Engine,
    export: &Export,
    images: &BTreeMap<String, Image>,
    has_editor: bool,
) -> Result<String, Failure> {
    // The exported page's `line.js` comes last, and so replaces the one that needs a server.
    let files: Files = page_files().chain(engine.files("page")).collect();
    let for_worker: Files = engine.files("package").chain([(WORKER, files[WORKER])]).collect();
    let (position, art) = (export.position()?, EmbeddedArt::new(images)?);
    let (table, mut edition) = (serde_json::to_string(export).map_err(std::io::Error::from)?, DefaultHasher::new());
    (&table, has_editor).hash(&mut edition);
    let data = json!({
        "title": position.game().name(),
        "stem": cardlaw::save::stem(position.game().name()),
        "edition": format!("{:016x}", edition.finish()),
        "table": table,
        "rulebook": position.game().rulebook()?,
        "files": has_editor.then(|| position.game().texts()),
        "art": art.cards,
        "images": art.addresses,
        "worker": worker_address(&for_worker, WORKER),
        "engineSize": engine.module.len(),
    });
    let data = json_element("type=\"application/json\" id=\"export\"", &data);
    let end = format!("{data}<script type=\"text/plain\" id=\"engine\">{}</script>\n</body>", base85(engine.module));
    Ok(format!("{OPENING}\n{}", inlined(&files).replacen("</body>", &end, 1)))
}
