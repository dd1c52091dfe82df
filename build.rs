//! `include_dir!` does not tell cargo what it embeds.

fn main() {
    println!("cargo::rerun-if-changed=stdlib");
    println!("cargo::rerun-if-changed=examples");
    println!("cargo::rerun-if-changed=src/cli/table/page");
}
