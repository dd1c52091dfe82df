//! The modules of `lang` and `solver` import one way only, and so do the library and the command.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::root;

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(children) => children.flat_map(|child| rust_files(&child.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

fn is_rust(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "rs")
}

/// The first name of each path from the crate's root, in `crate::a::b` and in `crate::{a, b}`.
fn imports(source: &str) -> Vec<String> {
    let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let first_name = |path: &str| path.trim().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    let names = |path: &str| -> Vec<String> {
        match path.strip_prefix('{') {
            Some(group) => group[..group.find('}').unwrap()].split(',').map(first_name).collect(),
            None => vec![first_name(path)],
        }
    };
    code.split("crate::").skip(1).flat_map(names).filter(|name| !name.is_empty()).collect()
}

fn assert_imports_follow(folder: &str, order: &str) {
    let order: Vec<&str> = order.split_whitespace().collect();
    for module in fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path()) {
        let name = module.file_stem().unwrap().to_str().unwrap();
        if name == "lib" {
            continue;
        }
        let place = order.iter().position(|own| *own == name).unwrap_or_else(|| panic!("give {name} a place"));
        for file in rust_files(&module) {
            let source = fs::read_to_string(&file).unwrap();
            for import in imports(&source) {
                assert!(order[..=place].contains(&&*import), "{} imports {import}", file.display());
            }
            let depth =
                file.strip_prefix(&module).unwrap().components().count() - usize::from(file.ends_with("mod.rs"));
            assert!(!source.contains(&"super::".repeat(depth + 1)), "{} climbs out of its module", file.display());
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
    for file in rust_files(&root().join("src/cli")).iter().filter(|file| is_rust(file)) {
        let source = fs::read_to_string(file).unwrap();
        for name in ["cardlaw_lang", "cardlaw_solver"] {
            assert!(!source.contains(name), "{} mentions {name}", file.display());
        }
    }
}

#[test]
fn the_library_never_imports_the_command() {
    let (library, command) = (root().join("src"), root().join("src/cli"));
    for file in rust_files(&library).iter().filter(|file| is_rust(file) && !file.starts_with(&command)) {
        let source = fs::read_to_string(file).unwrap();
        assert!(*file == library.join("lib.rs") || !source.contains("cli::"), "{} imports cli", file.display());
    }
}
