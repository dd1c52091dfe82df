//! A summary, for the terminal.

use cardlaw_lang::english::{count, list};
use cardlaw_lang::ids::Seat;
use comfy_table::{Table, presets};

use super::matchups::DeckRecord;
use super::summary::{Card, Count, Rate, Stats, Summary};
use crate::text::{BOLD, Text, wrapped};

/// Of a longer list, the report and the JSON have the rest.
pub const MOST_LINES: usize = 8;
const WIDTH: usize = 110;

const CARD_COLUMNS: [&str; 5] = ["Card", "Drawn a game", "Wins when drawn", "Played a game", "Wins when played"];
const COMPARISON_COLUMNS: [&str; 5] = ["", "As it is", "Variant", "Change", ""];

pub fn table<'h, Row: Into<Vec<String>>>(
    header: impl IntoIterator<Item = &'h str>,
    rows: impl Iterator<Item = Row>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header.into_iter().collect::<Vec<_>>()).add_rows(rows.map(Row::into));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((2, 0)));
    table.trim_fmt()
        + "
"
}

/// Running text, set in as a table is.
pub fn paragraph(text: &str) -> String {
    wrapped(text, WIDTH, "  ", "    ")
}

pub fn section(title: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("\n{BOLD}{title}{BOLD:#}\n{body}") }
}

fn lines(entries: impl ExactSizeIterator<Item = String>) -> String {
    let more = (entries.len() > MOST_LINES).then(|| format!("and {} more", entries.len() - MOST_LINES));
    entries.take(MOST_LINES).chain(more).map(|line| format!("  {line}\n")).collect()
}

/// Both ends of a ranking, and whether any between them are left out.
pub fn best_and_worst<T>(ranked: &[T]) -> (impl Iterator<Item = &T>, bool) {
    let left_out = MOST_LINES..ranked.len().saturating_sub(MOST_LINES);
    let is_cut = !left_out.is_empty();
    (ranked.iter().enumerate().filter(move |(at, _)| !left_out.contains(at)).map(|(_, own)| own), is_cut)
}

fn deck_columns(summary: &Summary) -> impl Iterator<Item = &str> {
    [""].into_iter().chain(summary.decks.iter().map(|own| &*own.deck))
}

pub fn headline(summary: &Summary) -> String {
    let Summary { games, game, finished, stalled, unfinished, errors, .. } = summary;
    format!(
        "{}{} of {game} with {}: {finished} finished, {stalled} stalled, {unfinished} unfinished, {}",
        if summary.interrupted { "Stopped early. " } else { "" },
        count(*games as usize, "game"),
        count(summary.bots.len(), "player"),
        count(*errors as usize, "error")
    )
}

impl Summary {
    /// As `cardlaw simulate` prints it.
    pub fn text(&self) -> Text {
        Text(summary(self))
    }
}

pub fn summary(summary: &Summary) -> String {
    if summary.games == 0 {
        return headline(summary);
    }
    let length = &summary.length;
    let mut text = format!(
        "{}\n{:.1} decisions a game (from {} to {}, median {}), with {:.1} choices each\n",
        headline(summary),
        summary.per_game(summary.decisions),
        length.shortest,
        length.longest,
        length.median,
        summary.choices_per_decision()
    );
    let seat = |seat: usize| {
        let score =
            if summary.keeps_score { format!(", mean score {:.2}", summary.mean_scores[seat]) } else { String::new() };
        format!(
            "  {} ({}) won {}: {}{score}\n",
            Seat::at(seat),
            summary.bots[seat],
            summary.wins[seat],
            summary.win_rates[seat]
        )
    };
    let shared = (summary.shared_wins > 0).then(|| format!("  The win was shared in {}\n", summary.shared_wins));
    let nobody = (summary.won_by_nobody > 0).then(|| format!("  Nobody won {}\n", summary.won_by_nobody));
    text += &section(
        "Wins, with 95% intervals",
        &(0..summary.bots.len()).map(seat).chain(shared).chain(nobody).collect::<String>(),
    );
    if !summary.decks.is_empty() {
        let row = |own: &DeckRecord| {
            let rates = own.against.iter().map(|other| other.win_rate.map_or("-".to_owned(), |rate| rate.to_string()));
            [own.deck.clone()].into_iter().chain(rates).collect::<Vec<_>>()
        };
        text += &section(
            "Deck against deck: the wins of each row, shared ones too",
            &table(deck_columns(summary), summary.decks.iter().map(row)),
        );
    }
    let ending = |Count { name, count }: &Count| format!("{:5.1}%  {name}", 100.0 * summary.per_game(*count));
    text += &section("Endings", &lines(summary.endings.iter().map(ending)));
    text.extend(summary.stats.as_ref().map(|own| stats(summary, own)));
    if let Some(comparison) = &summary.comparison {
        let rows = comparison.differences.iter().map(|difference| difference.cells());
        let body = table(COMPARISON_COLUMNS, rows) + &lines(comparison.remarks(summary).into_iter());
        text += &section(&format!("With {}, on the same seeds", comparison.change), &body);
    }
    text
}

fn stats(summary: &Summary, stats: &Stats) -> String {
    let rate = |rate: Option<Rate>| rate.map_or("-".to_owned(), |rate| rate.to_string());
    let row = |card: &Card| {
        let [drawn, played] = [card.drawn, card.played].map(|times| format!("{:.2}", summary.per_game(times)));
        [card.name.clone(), drawn, rate(card.wins_when_drawn), played, rate(card.wins_when_played)]
    };
    let cards: Vec<&Card> = stats.cards.iter().filter(|card| card.drawn + card.played > 0).collect();
    let (shown, is_cut) = best_and_worst(&cards);
    let title = if is_cut { format!("The best and worst of {} cards", cards.len()) } else { "Cards".to_owned() };
    let rows = shown.map(|card| row(card));
    let mut text = if cards.is_empty() { String::new() } else { section(&title, &table(CARD_COLUMNS, rows)) };
    let block = |Count { name, count }: &Count| format!("{:8.2}  {name}", summary.per_game(*count));
    text += &section("Moves blocked, a game", &lines(stats.blocks.iter().map(block)));
    for (title, names) in stats.idle() {
        let are_cards = names == stats.never_playable;
        text += &section(
            title,
            &if are_cards {
                format!("  {}\n", list(names.iter().cloned(), "and"))
            } else {
                lines(names.iter().cloned())
            },
        );
    }
    text
}
