//! The command, compiled as a program that depends on the library would be.

#[path = "../src/cli/mod.rs"]
pub mod cli;
