//! Modules import one way only: in `lang`, `solver`, the library, the command and the table's page.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::support::{entries, root};

fn rust_files(path: &Path) -> Vec<PathBuf> {
    let files = WalkDir::new(path).into_iter().map(|entry| entry.unwrap().into_path());
    files.filter(|file| file.extension().is_some_and(|ending| ending == "rs")).collect()
}

fn code_of(file: &Path) -> String {
    fs::read_to_string(file).unwrap().lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}

fn first_name(path: &str) -> String {
    path.trim().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect()
}

/// The first name of each path after a prefix, in `crate::a::b` and in `crate::{a, b}`.
fn names_after(prefix: &str, code: &str) -> Vec<String> {
    let names = |path: &str| -> Vec<String> {
        match path.strip_prefix('{') {
            Some(group) => group[..group.find('}').unwrap()].split(',').map(first_name).collect(),
            None => vec![first_name(path)],
        }
    };
    code.split(prefix).skip(1).flat_map(names).filter(|name| !name.is_empty()).collect()
}

/// The module of a name that the folder's root exports again, as `crate::Game` is of `game`.
fn home_of(name: String, root_code: &str) -> String {
    let exports = root_code.split("pub use ").skip(1).filter_map(|rest| rest.split(';').next()?.split_once("::"));
    let has_it = |(_, names): &(&str, &str)| names.split([',', '{', ':']).any(|own| first_name(own) == name);
    let has_all = |(_, names): &(&str, &str)| *names == "*" && name.starts_with(char::is_uppercase);
    exports.clone().find(has_it).or(exports.clone().find(has_all)).map_or(name.clone(), |(module, _)| module.to_owned())
}

/// Each module of a folder imports only those before it, and nothing that the folder's root defines.
fn assert_imports_follow(folder: &str, order: &str) {
    let (folder, order): (_, Vec<&str>) = (root().join(folder), order.split_whitespace().collect());
    let is_crate = folder.join("lib.rs").exists();
    let root_code = code_of(&folder.join(if is_crate { "lib.rs" } else { "mod.rs" }));
    for module in fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = module.file_stem().unwrap().to_str().unwrap();
        for file in rust_files(&module).iter().filter(|_| !["lib", "main", "mod", "cli"].contains(&name)) {
            let place = order.iter().position(|own| *own == name).unwrap_or_else(|| panic!("give {name} a place"));
            let depth =
                file.strip_prefix(&module).unwrap().components().count() - usize::from(file.ends_with("mod.rs"));
            let (code, upward) = (code_of(file), "super::".repeat(depth + 1));
            let mut imports = names_after(if is_crate { "crate::" } else { "crate::cli::" }, &code);
            // A module inside a file reaches that file's own items by `super`.
            let is_own = |name: &String| ["fn", "const"].iter().any(|kind| code.contains(&format!("{kind} {name}")));
            imports.extend(
                names_after(&upward, &code).into_iter().filter(|name| order.contains(&&**name) || !is_own(name)),
            );
            for import in imports.into_iter().map(|import| home_of(import, &root_code)) {
                assert!(order[..=place].contains(&&*import), "{} imports {import}", file.display());
            }
        }
    }
}

#[test]
fn the_solver_imports_one_way() {
    assert_imports_follow("solver/src", "tables state datalog compile vm watch position explain play");
}

#[test]
fn the_language_imports_one_way() {
    let order = "text span format ids value english source diagnostic limits request syntax size program sheets
        card_settings imports check card_text letter_case editing";
    assert_imports_follow("lang/src", order);
}

#[test]
fn the_command_reaches_the_engine_only_through_the_library() {
    for file in rust_files(&root().join("src/cli")) {
        let source = fs::read_to_string(&file).unwrap();
        for name in ["cardlaw_lang", "cardlaw_solver"] {
            assert!(!source.contains(name), "{} mentions {name}", file.display());
        }
    }
}

#[test]
fn the_library_imports_one_way() {
    let order = "text answers error seeds threads files json drafts bundles examples outline format luck decks game art faces loading scenarios code
        graph card_texts position view moves reading questions log rules ending replay save query bots screen env playtest
        print table lsp";
    assert_imports_follow("src", order);
}

#[test]
fn the_command_imports_one_way() {
    let order =
        "output signals input autosave setup seating add ask bundles check code export fmt graph new pipe play playtest
        print read replay table test";
    assert_imports_follow("src/cli", order);
}

/// A later folder's script takes the place of an earlier one of the same name, as in an exported page.
fn assert_scripts_have_no_circle(folders: &[&str]) {
    let mut imports = BTreeMap::new();
    for file in folders.iter().flat_map(|folder| entries(folder)).filter(|file| file.extension().unwrap() == "js") {
        let name = |path: &Path| path.file_name().unwrap().to_str().unwrap().to_owned();
        let source = fs::read_to_string(&file).unwrap();
        let paths = source.lines().filter_map(|line| line.strip_suffix("\";")?.split_once(" from \""));
        imports.insert(name(&file), paths.map(|(_, path)| name(Path::new(path))).collect::<Vec<_>>());
    }
    while !imports.is_empty() {
        let left: Vec<String> = imports.keys().cloned().collect();
        imports.retain(|_, own| own.iter().any(|import| left.contains(import)));
        assert!(imports.len() < left.len(), "there is a circle among {left:?}");
    }
}

#[test]
fn the_pages_scripts_import_one_way() {
    assert_scripts_have_no_circle(&["src/table/page"]);
    assert_scripts_have_no_circle(&["src/table/page", "web/page"]);
}
