//! Snapshots of what a designer reads. Each shows its source beside the message.
//!
//! After a deliberate change, run with `INSTA_UPDATE=always` and read the diff.

use std::fs;

use crate::support::*;

fn name(file: &std::path::Path) -> &str {
    file.file_stem().unwrap().to_str().unwrap()
}

#[test]
fn check_explains_each_mistake() {
    for file in law_files("tests/mistakes") {
        let ran = run(&["check", "--all", &format!("tests/mistakes/{}.law", name(&file))]);
        insta::assert_snapshot!(format!("check_{}", name(&file)), ran.err + &ran.out);
    }
}

/// A comment `// ask: COMMAND | ARGUMENT | …` under a scenario is run on the position where that scenario ends.
#[test]
fn why_explains_each_verdict() {
    for file in law_files("tests/explanations") {
        let (text, path) = (fs::read_to_string(&file).unwrap(), format!("tests/explanations/{}.law", name(&file)));
        let (mut scenario, mut transcript) = ("", String::new());
        for line in text.lines().map(str::trim) {
            scenario = line.strip_prefix("scenario \"").map_or(scenario, |rest| rest.trim_end_matches("\":"));
            let Some(asked) = line.strip_prefix("// ask: ") else { continue };
            let words: Vec<&str> = asked.split(" | ").collect();
            let ran = run(&[&[words[0], &path, "--scenario", scenario], &words[1..]].concat());
            transcript += &format!("=== {scenario}: {asked} (status {})\n{}{}\n", ran.status, ran.out, ran.err);
        }
        insta::assert_snapshot!(format!("why_{}", name(&file)), transcript);
    }
}
