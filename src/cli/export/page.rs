//! Folds the table's page, the engine and a game into one HTML file.
//!
//! Each script becomes a `data:` address. The page's own import one another in circles, so an import map names them. A
//! worker has no such map, so its imports are replaced by their addresses.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use cardlaw::table::{EmbeddedArt, Export, Image, data_address, page_files};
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

/// Four bytes in five letters, the lowest first, which is a sixteenth shorter than base 64. The letters run from `(`, with
/// `~` in place of `<`. `web/page/worker.js` reads it.
fn base85(bytes: &[u8]) -> String {
    let letters = |four: &[u8]| {
        let word = four.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
        (0..5).map(move |place| b'(' + (word / 85u32.pow(place) % 85) as u8)
    };
    bytes.chunks(4).flat_map(letters).map(|letter| if letter == b'<' { '~' } else { letter.into() }).collect()
}

/// Without a `<`, nothing in it can end the element, whatever a card says.
fn json_element(attributes: &str, value: &Value) -> String {
    format!("<script {attributes}>{}</script>\n", value.to_string().replace('<', "\\u003c"))
}

/// Whether a trimmed line of a script is nothing but a comment, or part of one.
fn is_comment(line: &str) -> bool {
    let is_whole_block = line.starts_with("/**") && line.find("*/").is_none_or(|end| end + 2 == line.len());
    is_whole_block || line.starts_with("//") || line.starts_with("* ") || ["*", "*/"].contains(&line)
}

/// The address of a script, with what `resolve` gives for the name of each file that it imports. Its indents and
/// comments are left out, so no script may have a string that runs over several lines.
fn script_address(text: &str, resolve: &dyn Fn(&str) -> String) -> String {
    let relink = |line: &str| {
        let (start, path) = line.strip_suffix(';')?.rsplit_once(" from ")?;
        let name = path.trim_matches(['"', '\'']).strip_prefix('.')?.rsplit('/').next()?;
        Some(format!("{start} from \"{}\";", resolve(name)))
    };
    let code = text.lines().map(str::trim).filter(|line| !is_comment(line));
    let lines: Vec<String> = code.map(|line| relink(line).unwrap_or_else(|| line.to_owned())).collect();
    data_address("text/javascript", lines.join("\n"))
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
            Some(name) => {
                let scripts = files.iter().filter(|(name, _)| name.ends_with(".js") && **name != WORKER);
                let imports: Value =
                    scripts.map(|(&name, text)| (name, script_address(text, &str::to_owned))).collect();
                let map = json_element("type=\"importmap\"", &json!({ "imports": imports }));
                format!("{}{map}<script type=\"module\">import \"{name}\";</script>\n", style("exported.css"))
            }
            None if line.contains("<meta charset") => {
                format!("{line}\n<meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\" />\n")
            }
            None => format!("{line}\n"),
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
