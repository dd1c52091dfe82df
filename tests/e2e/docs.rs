//! Runs the examples in the README and the docs.
//!
//! A `law file=NAME` block writes a file and `law append=NAME` adds to it; the finished files must check and pass their
//! scenarios, but for a last block marked `broken`. A `console` block's commands must print what it shows. Set
//! `UPDATE_DOCS=1` to rewrite those blocks with what they print now.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{BINARY, entries, root, run_in};

fn transcript(binary: &Path, folder: &Path, block: &str) -> String {
    let path = format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let run = |command: &str| {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!("exec 2>&1; {command}")])
            .current_dir(folder)
            .env("PATH", &path)
            .env("NO_COLOR", "1");
        format!("$ {command}\n{}\n", String::from_utf8(shell.output().unwrap().stdout).unwrap().trim_end())
    };
    block.lines().filter_map(|line| line.strip_prefix("$ ")).map(run).collect()
}

fn write_block(folder: &Path, info: &str, block: &str) {
    let (mode, name) =
        info.split(' ').nth(1).and_then(|word| word.split_once('=')).expect("a law block names its file");
    let earlier = if mode == "append" { fs::read_to_string(folder.join(name)).unwrap() + "\n" } else { String::new() };
    fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    fs::write(folder.join(name), earlier + block).unwrap();
}

/// Runs the blocks that open with `fence`, with `binary` as the command.
pub fn run_page(page: &Path, binary: &Path, fence: &str) {
    let (folder, text) = (tempfile::tempdir().unwrap(), fs::read_to_string(page).unwrap());
    let mut parts: Vec<String> = text.split("```").map(str::to_owned).collect();
    let assert_sound = || {
        let ran = run_in(folder.path(), &["test", "."], "");
        assert_eq!(ran.status, 0, "{}:\n{}{}", page.display(), ran.out, ran.err);
    };
    let mut is_sound = false;
    for part in parts.iter_mut().skip(1).step_by(2) {
        let (info, block) = part.split_once('\n').unwrap();
        if info.starts_with("law") {
            if info.ends_with("broken") {
                assert_sound();
            }
            is_sound = !info.ends_with("broken");
            write_block(folder.path(), info, block);
        } else if ["python ", "csv ", "js file=", "text file="].iter().any(|kind| info.starts_with(kind)) {
            write_block(folder.path(), info, block);
        } else if info == fence {
            *part = format!("{fence}\n{}", transcript(binary, folder.path(), block));
        }
    }
    if is_sound {
        assert_sound();
    }
    let updated = parts.join("```");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(page, &updated).unwrap();
    } else {
        assert!(updated == text, "{} is out of date; rerun with UPDATE_DOCS=1 and read the diff", page.display());
    }
}

#[test]
fn every_example_in_the_docs_runs() {
    entries("docs")
        .into_iter()
        .filter(|page| page.is_file())
        .chain([root().join("README.md")])
        .for_each(|page| run_page(&page, Path::new(BINARY), "console"));
}
