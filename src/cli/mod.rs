//! The `cardlaw` command: its arguments, and what each exit status means.

mod add;
mod ask;
mod autosave;
mod bundles;
mod check;
mod code;
mod export;
mod fmt;
mod graph;
mod input;
mod new;
mod output;
mod pipe;
mod play;
mod playtest;
mod print;
mod read;
mod replay;
mod seating;
mod setup;
mod signals;
mod table;
mod test;

use std::ffi::OsString;
use std::process::ExitCode;

use cardlaw::STACK_BYTES;
use clap::{CommandFactory, Parser, Subcommand};
use output::{Answer, Failure, Outcome, Output};
use playtest::{balance, simulate, train};
use setup::{AskerArgs, GameArgs, PositionArgs};

/// A rules language and engine for card games that can say why any move is illegal.
#[derive(Parser)]
#[command(name = "cardlaw", version)]
#[command(after_help = format!("{EXIT_STATUS}\n\n{}", examples(&["play hearts", "table duel", "new my-game"])))]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Answer in JSON; not for play, lsp or completions
    #[arg(long, global = true)]
    json: bool,
}

const EXIT_STATUS: &str =
    "Exit status: 0 for yes (legal, clean, passed), 1 for no, 2 if the question could not be answered.";

fn examples(commands: &[&str]) -> String {
    commands.iter().fold("Examples:".to_owned(), |text, command| format!("{text}\n  cardlaw {command}"))
}

#[derive(Subcommand)]
enum Command {
    /// Write a small playable game, with scenarios, in a new folder
    #[command(after_help = examples(&["new my-game", "new my-whist --from tricks", "new my-hearts --from hearts"]))]
    New(new::NewArgs),
    /// Copy another designer's bundle into a game, from a folder or a git address, or update it
    #[command(after_help = examples(&["add my-hearts/jack-of-diamonds.law --game my-whist", "add --update --game my-whist"]))]
    Add(add::AddArgs),
    /// Report every error and warning, with its place, cause and fix
    #[command(after_help = examples(&["check hearts", "check hearts --with jack-of-diamonds"]))]
    Check(check::CheckArgs),
    /// Play in the terminal, against bots or other people
    #[command(after_help = examples(&["play hearts", "play crazy-eights --players 3 --people 2 --bots random"]))]
    Play(play::PlayArgs),
    /// Play at a table in the browser, which follows the rules as they are edited
    #[command(after_help = examples(&["table hearts", "table monster-lab --scenario 'A busy turn'"]))]
    Table(table::TableArgs),
    /// Write the game as one web page that needs no server
    #[command(after_help = examples(&["export hearts"]))]
    Export(export::ExportArgs),
    /// Write the cards and the rulebook as two pages that a browser prints
    #[command(after_help = examples(&["print hearts --out hearts-print", "print builder --paper letter --bleed 3mm --backs"]))]
    Print(print::PrintArgs),
    /// List the legal moves of a position, or say why there are none
    #[command(after_help = examples(&["legal leduc --seed 1 --move raise"]))]
    Legal(PositionArgs),
    /// Say why a move is illegal, or how a value, a card, a rule or a line of the log came to be
    #[command(after_help = examples(&["why monster-lab --scenario 'A busy turn' 'play bloody head'", "why leduc --json 'Raise(P1)'"]))]
    Why {
        #[command(flatten)]
        position: PositionArgs,
        #[command(flatten)]
        asker: AskerArgs,
        /// Such as 'Play(P1, "Bolts", P1.PlayArea.Bench)' or 'play bolts', a value such as '"Bear".Power', or 'decks'
        #[arg(value_name = "MOVE", required_unless_present_any = ["load", "decks"])]
        action: Option<String>,
        /// Answer as a player is answered: a sentence or two, with no source
        #[arg(long)]
        plain: bool,
    },
    /// List every binding of a condition's free names
    #[command(after_help = examples(&["query hearts 'X is in P1.Hand and X.Suit is Spades'"]))]
    Query {
        #[command(flatten)]
        position: PositionArgs,
        /// Such as 'X is in P1.Hand and X.Type is Thing'
        #[arg(allow_hyphen_values = true, required_unless_present = "load")]
        condition: Option<String>,
    },
    /// Run the scenarios of a file, or of every file in a folder
    #[command(after_help = examples(&["test hearts"]))]
    Test(GameArgs),
    /// List the rules in force, and where each came from
    #[command(after_help = examples(&["rules hearts --as P1"]))]
    Rules {
        #[command(flatten)]
        position: PositionArgs,
        #[command(flatten)]
        asker: AskerArgs,
    },
    /// Print the sentences that a card's text stands for, or list the game's phrases
    #[command(after_help = examples(&["read battler --as Spell 'Deal 2 damage to a minion.'", "read builder"]))]
    Read(read::ReadArgs),
    /// List the standard bundles, or print one
    #[command(after_help = examples(&["bundles", "bundles tricks"]))]
    Bundles {
        /// Such as tricks
        name: Option<String>,
    },
    /// Print the phase graph
    #[command(after_help = examples(&["graph duel --format dot"]))]
    Graph(graph::GraphArgs),
    /// Print a game's compiled code
    #[command(after_help = examples(&["code hearts --only Play"]))]
    Code(code::CodeArgs),
    /// Play many games between bots
    #[command(after_help = examples(&["simulate leduc --games 500 --report leduc.html", "simulate crazy-eights --games 100 --compare draw-twos"]))]
    Simulate(simulate::SimulateArgs),
    /// Teach a bot the game by playing it against itself, and write a file that --bots takes
    #[command(after_help = examples(&["train builder --games 500 --out harbour.bot.json"]))]
    Train(train::TrainArgs),
    /// Find the cards that are too strong or too weak, and any unfair seat or deck
    #[command(after_help = examples(&["balance builder --games 40 --report balance.html", "balance leduc --games 200 --sweep Ante=1..3"]))]
    Balance(balance::BalanceArgs),
    /// Step through a saved game
    #[command(after_help = examples(&["replay hearts-1.save.json --as P1"]))]
    Replay(replay::ReplayArgs),
    /// Play by JSON requests on standard input, one to a line
    #[command(after_help = examples(&["pipe leduc --set Ante=2"]))]
    Pipe(GameArgs),
    /// Lay files out in the one standard way
    #[command(after_help = examples(&["fmt my-game", "fmt --check ."]))]
    Fmt(fmt::FmtArgs),
    /// Serve an editor, by the Language Server Protocol on standard input and output
    Lsp {
        /// Some editors pass this, and it changes nothing
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a script that makes Tab complete this command
    #[command(after_help = examples(&["completions bash > ~/.local/share/bash-completion/completions/cardlaw", "completions fish > ~/.config/fish/completions/cardlaw.fish"]))]
    Completions { shell: clap_complete::Shell },
}

fn completions(shell: clap_complete::Shell, out: &mut Output) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "cardlaw", &mut script);
    out.say(&String::from_utf8_lossy(&script))?;
    Ok(Answer::Yes)
}

/// Runs the command on the process's arguments.
pub fn run_command() -> ExitCode {
    run_command_with(std::env::args_os().collect()).into()
}

/// Runs the command on these arguments, of which the first is its own name, and gives its exit status.
pub fn run_command_with(arguments: Vec<OsString>) -> u8 {
    // With a handler, passing a limit on the size of files is an error like a full disk, and not the end.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(
        signal_hook::consts::SIGXFSZ,
        std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false)),
    );
    // The main thread's stack is only 1 MiB on some systems.
    let answer = || answer(&arguments);
    std::thread::scope(|scope| match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, answer) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => answer(),
    })
}

fn answer(arguments: &[OsString]) -> u8 {
    let Arguments { command, json } = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(usage) => {
            // If this fails, there is nowhere left to say so.
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    let out = &mut Output::new(json);
    if let Command::Play(play::PlayArgs { position, .. })
    | Command::Legal(position)
    | Command::Rules { position, .. }
    | Command::Why { position, action: Some(_), .. }
    | Command::Query { position, condition: Some(_) } = &command
    {
        position.warn_of_unread_game(out);
    }
    let answer = match command {
        Command::New(arguments) => new::run(&arguments, out),
        Command::Add(arguments) => add::run(&arguments, out),
        Command::Check(arguments) => check::run(&arguments, out),
        Command::Play(arguments) => play::run(&arguments, out),
        Command::Table(arguments) => table::run(&arguments, out),
        Command::Export(arguments) => export::run(&arguments, out),
        Command::Print(arguments) => print::run(&arguments, out),
        Command::Legal(position) => ask::legal(&position, out),
        Command::Why { position, asker, action, plain } => {
            ask::why(&position, &asker, position.last_word(action.as_deref()), plain, out)
        }
        Command::Query { position, condition } => ask::query(&position, position.last_word(condition.as_deref()), out),
        Command::Test(game) => test::run(&game, out),
        Command::Rules { position, asker } => ask::rules(&position, &asker, out),
        Command::Read(arguments) => read::run(&arguments, out),
        Command::Bundles { name } => bundles::run(name.as_deref(), out),
        Command::Replay(arguments) => replay::run(&arguments, out),
        Command::Pipe(game) => pipe::run(&game, out),
        Command::Fmt(arguments) => fmt::run(&arguments, out),
        Command::Lsp { stdio: _ } => cardlaw::lsp::serve().map(Answer::from).map_err(Failure::from),
        Command::Completions { shell } => completions(shell, out),
        Command::Graph(arguments) => graph::run(&arguments, out),
        Command::Code(arguments) => code::run(&arguments, out),
        Command::Simulate(arguments) => simulate::run(&arguments, out),
        Command::Train(arguments) => train::run(&arguments, out),
        Command::Balance(arguments) => balance::run(&arguments, out),
    };
    match answer {
        Ok(Answer::Yes) => return 0,
        Ok(Answer::No) => return 1,
        Ok(Answer::CutShort(status)) => return status,
        Err(Failure::Unanswered(error)) => out.remark(&error.rendered()),
        // Whoever was reading has stopped, and needs no telling.
        Err(Failure::Io(error)) if error.kind() == std::io::ErrorKind::BrokenPipe => {}
        Err(Failure::Io(error)) => out.remark(&format!("error: {error}")),
    }
    2
}
