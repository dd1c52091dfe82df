//! What `cardlaw new` can start from: an example, or a small game that shows one of the standard bundles.

use std::collections::BTreeSet;

use cardlaw::text::excerpt;
use cardlaw::{Bundle, Error, ErrorCode, Example, Outline, Sources};

pub const MAIN_FILE: &str = "game.law";
const PLAIN: &str = include_str!("../template.law");
/// These show the genres that no example does.
const GENRES: [&str; 2] = [include_str!("auctions.law"), include_str!("climbing.law")];

pub struct Starter {
    /// Each file's path within the game's folder, and its bytes.
    files: Vec<(String, &'static [u8])>,
    outline: Outline,
}

fn outline(text: &[u8]) -> Result<Outline, Error> {
    Sources::default().bytes(MAIN_FILE, text).outline(MAIN_FILE)
}

impl Starter {
    fn new(files: Vec<(String, &'static [u8])>) -> Result<Starter, Error> {
        let main = files.iter().find(|(path, _)| path == MAIN_FILE).map_or(&[][..], |(_, bytes)| bytes);
        Ok(Starter { outline: outline(main)?, files })
    }

    fn of_one_file(text: &'static str) -> Result<Starter, Error> {
        Starter::new(vec![(MAIN_FILE.to_owned(), text.as_bytes())])
    }

    pub fn plain() -> Result<Starter, Error> {
        Starter::of_one_file(PLAIN)
    }

    /// The example of this name, or else the smallest game that imports the standard bundle of this name.
    pub fn called(name: &str) -> Result<Starter, Error> {
        let wanted = name.trim().to_lowercase().replace([' ', '_'], "-");
        let examples = Example::all();
        if let Some(example) = examples.iter().find(|example| example.name == wanted) {
            return Starter::new(example.files.clone());
        }

        let from_examples = examples.iter().map(|example| Starter::new(example.files.clone()));
        let mut starters = from_examples.chain(GENRES.map(Starter::of_one_file)).collect::<Result<Vec<_>, _>>()?;
        starters.sort_by_key(|starter| starter.files.iter().map(|(_, bytes)| bytes.len()).sum::<usize>());
        let bundle = wanted.trim_start_matches("std.").replace('-', "_");
        let mut imported: Vec<Vec<String>> = starters.iter().map(|starter| starter.outline.bundles.clone()).collect();
        let mut genres = BTreeSet::new();
        // A game that imports the bundle itself shows it better than one that has it through another bundle.
        while imported.iter().any(|bundles| !bundles.is_empty()) {
            if let Some(place) = imported.iter().position(|bundles| bundles.contains(&bundle)) {
                return Ok(starters.swap_remove(place));
            }
            genres.extend(imported.iter().flatten().cloned());
            imported = imported.iter().map(|bundles| imports_of(bundles)).collect::<Result<_, _>>()?;
        }

        let examples: Vec<String> = examples.into_iter().map(|example| example.name).collect();
        let help = [("examples", examples), ("genres and other standard bundles", Vec::from_iter(genres))]
            .map(|(kind, names)| textwrap::fill(&format!("{kind}: {}", names.join(", ")), 100));
        Err(Error::new(
            ErrorCode::UnknownGame,
            format!("there is no example or genre called `{}`", excerpt(name)),
            help.join("\n"),
        ))
    }

    pub fn title(&self) -> &str {
        self.outline.title.as_deref().unwrap_or_default()
    }

    /// Its files, with the game's own last, so that a folder which has that one has them all.
    pub fn retitled(&self, title: &str) -> Vec<(&str, String)> {
        let [old, new] = [self.title(), title].map(|title| format!("define game \"{title}\""));
        let texts =
            self.files.iter().map(|(path, bytes)| (&**path, String::from_utf8_lossy(bytes).replacen(&old, &new, 1)));
        let mut files: Vec<_> = texts.collect();
        files.sort_by_key(|(path, _)| *path == MAIN_FILE);
        files
    }
}

fn imports_of(bundles: &[String]) -> Result<Vec<String>, Error> {
    let mut imports = BTreeSet::new();
    for name in bundles {
        imports.extend(outline(Bundle::called(name)?.text.as_bytes())?.bundles);
    }
    Ok(imports.into_iter().collect())
}
