//! The `cardlaw` command.

fn main() -> std::process::ExitCode {
    cardlaw::run_command()
}
