//! `cardlaw balance`.

use std::path::PathBuf;
use std::time::Duration;

use cardlaw::Bot;
use cardlaw::playtest::{Balance, SweepRange};
use clap::Args;

use super::watch::Watch;
use super::{RunArgs, report_draft, tell_troubles};
use crate::cli::output::{Outcome, Output};
use crate::cli::seating::bot;

#[derive(Args)]
pub struct BalanceArgs {
    /// Take about so many seconds in all [default: 180, or no limit with --games]
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    seconds: Option<u64>,
    /// Measure so many games, each with a fork for each card; with the seed, this fixes the answer
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    games: Option<u64>,
    /// Train on so many games first [default: ten for each that is measured]
    #[arg(long, value_name = "N", conflicts_with = "bots", value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    training: Option<u64>,
    /// Train nothing, and seat these bots from P1
    #[arg(long, value_name = "BOT", value_delimiter = ',', value_parser = bot)]
    bots: Vec<Bot>,
    /// Try each value of an option or of a card's number, such as Ante=1..4 or Island.Cost=6,8,10
    #[arg(long, value_name = "NAME=VALUES")]
    sweep: Option<SweepRange>,
    /// Write one HTML page with charts
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(arguments: &BalanceArgs, out: &mut Output) -> Outcome {
    let game = arguments.run.game.load(out)?;
    let mut balance = Balance::new(arguments.run.settings());
    balance.games = arguments.games;
    balance.time = arguments.seconds.map(Duration::from_secs);
    balance.training = arguments.training;
    balance.bots = arguments.bots.clone();
    balance.sweep = arguments.sweep.clone();
    out.remark_on_bots(&arguments.bots, &game);
    let page = report_draft(arguments.report.as_deref())?;

    let watch = Watch::new();
    let findings = watch.over(|control| balance.run(&game, control))?;
    findings.doubts.iter().for_each(|doubt| out.remark(doubt));
    let is_sound = tell_troubles(&findings.summary.troubles, out);
    let written = page.map_or(Ok(()), |page| page.finish_with(&findings.html()?));
    out.answer(&findings, || findings.text().into_rendered())?;
    written?;
    Ok(watch.answer(is_sound))
}
