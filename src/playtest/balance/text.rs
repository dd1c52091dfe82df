//! The findings of `balance`, for the terminal.

use std::collections::BTreeMap;

use cardlaw_lang::english::{count, list};

use super::Findings;
use super::effects::{Effect, Method};
use super::sweep::{Point, Sweep};
use crate::Text;
use crate::playtest::summary::Summary;
use crate::playtest::text::{self, MOST_LINES, best_and_worst, paragraph, section, table};

impl Findings {
    /// As `cardlaw balance` prints them.
    pub fn text(&self) -> Text {
        Text(findings(&self.summary, self))
    }

    /// How each kind of pair was made, for the kinds that there are.
    pub(crate) fn methods(&self) -> Vec<&'static str> {
        let methods = [
            (Method::Denied, "Denied: a seat takes the card, or else may not for the rest of the game."),
            (Method::Exchanged, "Exchanged: a seat is dealt the card, or else another from the same pile."),
            (Method::Replaced, "Replaced: a seat starts with the card, or else with more of its other cards."),
        ];
        methods
            .into_iter()
            .filter(|(method, _)| self.effects().any(|card| card.method == *method))
            .map(|(_, words)| words)
            .collect()
    }

    /// The flags that give the same answer again.
    pub(crate) fn flags(&self) -> String {
        let training = self.training.map(|games| format!(" --training {games}")).unwrap_or_default();
        format!("--seed {} --games {}{training}", self.summary.seed, self.summary.games)
    }

    pub(crate) fn verdicts(&self) -> Vec<String> {
        self.cards.iter().map(Effect::verdict).collect()
    }

    /// How far a chart of the effects must run to each side, in whole tenths.
    pub(crate) fn reach(&self) -> f64 {
        (self.effects().map(|card| card.high.max(-card.low)).fold(0.1, f64::max) * 10.0).ceil() / 10.0
    }

    fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.cards.iter().chain(self.sweep.iter().flat_map(|sweep| &sweep.points).flat_map(|point| &point.card))
    }

    /// The cards that have no effect, by the reason.
    pub(crate) fn gaps(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut gaps = BTreeMap::<_, Vec<_>>::new();
        self.unmeasured.iter().for_each(|gap| gaps.entry(gap.reason).or_default().push(&*gap.name));
        gaps
    }
}

impl Effect {
    fn verdict(&self) -> String {
        let shunned = (self.forced > 0.9).then_some("the bot passes it over");
        let is_spare = self.method == Method::Denied && self.forced < 0.5 && self.flag.is_none();
        self.flag
            .into_iter()
            .chain(shunned)
            .chain(is_spare.then_some("taken, but another will do"))
            .collect::<Vec<_>>()
            .join("; ")
    }
}

fn findings(summary: &Summary, findings: &Findings) -> String {
    let mut text = text::summary(summary);
    if summary.games == 0 {
        return text;
    }
    let (cards, notes) = (&findings.cards, findings.methods().into_iter().map(paragraph));
    let (shown, is_cut) = best_and_worst(cards);
    let row = |card: &Effect| {
        let points = if summary.keeps_score { format!("{:+.1}", card.points) } else { String::new() };
        [card.name.clone(), card.to_string(), points, card.pairs.to_string(), card.verdict()]
    };
    let header = ["Card", "Gain in wins, in % points", if summary.keeps_score { "Lead" } else { "" }, "Pairs", ""];
    let mut body =
        if cards.is_empty() { String::new() } else { table(header, shown.map(row)) + &notes.collect::<String>() };
    if cards.len() > 1 && cards.iter().all(|card| card.flag.is_none()) {
        body += &paragraph("No card stands out from the noise.");
    }
    for (reason, names) in findings.gaps() {
        let more = (names.len() > MOST_LINES).then(|| count(names.len() - MOST_LINES, "other"));
        let names = list(names.iter().take(MOST_LINES).map(|&name| name.to_owned()).chain(more), "and");
        body += &paragraph(&format!("Not measured ({reason}): {names}"));
    }
    let which = if is_cut { format!(": the best and worst of {}", cards.len()) } else { String::new() };
    text += &section(&format!("The gain from having a card{which}"), &body);
    text.extend(findings.sweep.as_ref().map(|own| sweep(summary, findings, own)));
    text + &format!("\n`{}` gives the same answer again.", findings.flags())
}

fn sweep(summary: &Summary, findings: &Findings, sweep: &Sweep) -> String {
    let (has_card, has_unfinished) = (sweep.has_card, sweep.points.iter().any(|point| point.unfinished > 0));
    let row = |point: &Point| -> Vec<String> {
        let card = has_card.then(|| point.card.as_ref().map_or("too few pairs".to_owned(), Effect::to_string));
        let rates = point.seats.iter().chain(&point.decks).map(|own| format!("{:.1}%", 100.0 * own.rate));
        [point.value.clone()]
            .into_iter()
            .chain(card)
            .chain(rates)
            .chain(has_unfinished.then(|| point.unfinished.to_string()))
            .collect()
    };
    let rivals = findings.seats.iter().map(|own| &*own.seat).chain(summary.decks.iter().map(|own| &*own.deck));
    let header = ["Value"]
        .into_iter()
        .chain(has_card.then_some("Gain from the card"))
        .chain(rivals)
        .chain(has_unfinished.then_some("Not ended"));
    let idle = sweep.is_idle.then_some("Every value gave the very same games, so nothing in them turned on it.");
    let verdicts: String = sweep.even.iter().map(|even| &*even.words).chain(idle).map(paragraph).collect();
    section(&format!("Wins, by {}", sweep.name), &(table(header, sweep.points.iter().map(row)) + &verdicts))
}
