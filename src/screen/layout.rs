//! How the table, the move list and cards are laid out.

use std::collections::HashSet;

use cardlaw_lang::english::{closest, count, suggest};
use cardlaw_lang::ids::{CardId, Seat};
use cardlaw_solver::{Action, CardOptions, CardText, CardView, OptionView, Panel, Position, Stat, TableView, ZoneView};

use crate::Error;
use crate::bots::Hint;
use crate::error::ErrorCode;
use crate::text::{BOLD, DIM, wrapped};

const WIDTH: usize = 100;
/// A longer list of moves is grouped.
const LONG_LIST: usize = 9;
const LONGEST_LIST: usize = 300;
/// Of a longer zone, only the top is shown.
const LONG_ZONE: usize = 20;

/// `entries` after `lead`, with lines broken only between entries.
fn flow(lead: &str, entries: impl IntoIterator<Item = String>, separator: &str) -> String {
    let unbroken: Vec<String> = entries.into_iter().map(|entry| entry.replace(' ', "\u{a0}")).collect();
    let indent = " ".repeat(textwrap::core::display_width(lead).min(WIDTH / 3));
    let options = textwrap::Options::new(WIDTH).initial_indent(lead).subsequent_indent(&indent).break_words(false);
    let options = options
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .word_separator(textwrap::WordSeparator::AsciiSpace);
    textwrap::fill(&unbroken.join(separator), options).replace('\u{a0}', " ") + "\n"
}

fn stats(stats: &[Stat]) -> String {
    stats.iter().map(|(name, value)| format!("{name} {value}")).collect::<Vec<_>>().join(", ")
}

fn card(card: &CardView) -> String {
    if card.changes.is_empty() { card.name.clone() } else { format!("{} ({})", card.name, stats(&card.changes)) }
}

/// Hints, and cards that lie face down among others, mean nothing without their places.
fn goes_by_place(zone: &ZoneView) -> bool {
    !zone.hints.is_empty() || zone.lies_open && zone.hidden > 0 && !zone.cards.is_empty()
}

/// Where the order of a zone matters, only neighbours make a pile.
fn piles(zone: &ZoneView) -> Vec<(&CardView, usize)> {
    let are_alike = |a: &CardView, b: &CardView| (&a.name, &a.changes) == (&b.name, &b.changes);
    if zone.is_ordered {
        zone.cards.chunk_by(are_alike).map(|run| (&run[0], run.len())).collect()
    } else {
        zone.piles()
    }
}

fn contents(zone: &ZoneView) -> Vec<String> {
    let hidden = (zone.hidden > 0).then(|| format!("{DIM}{}{DIM:#}", count(zone.hidden, "hidden card")));
    if !goes_by_place(zone) {
        let piles = piles(zone);
        let rest: usize = piles.iter().skip(LONG_ZONE).map(|(_, size)| size).sum();
        let pile =
            |&(top, size): &(&CardView, usize)| if size > 1 { format!("{} ×{size}", card(top)) } else { card(top) };
        return piles
            .iter()
            .take(LONG_ZONE)
            .map(pile)
            .chain((rest > 0).then(|| format!("{rest} more")))
            .chain(hidden)
            .collect();
    }

    let place = |depth: usize| {
        let name = zone.cards.iter().find(|own| own.depth == Some(depth)).map_or("?".to_owned(), card);
        let facts = zone
            .hints
            .iter()
            .find(|(own, _)| *own == depth)
            .map(|(_, facts)| format!(" {DIM}({}){DIM:#}", facts.join("; ")));
        format!("{}: {name}{}", depth + 1, facts.unwrap_or_default())
    };
    let size = zone.cards.len() + zone.hidden;
    let unplaced = zone.cards.iter().filter(|own| own.depth.is_none()).map(|own| format!("somewhere {}", card(own)));
    let more = (size > LONG_ZONE).then(|| format!("{} more", size - LONG_ZONE));
    (0..size.min(LONG_ZONE)).map(place).chain(more).chain(unplaced).collect()
}

/// A line for each zone that holds something. The sub-zones of one parent share its line.
fn zones(zones: &[ZoneView], indent: &str) -> String {
    let line = |alike: &[ZoneView]| {
        if alike.iter().any(goes_by_place) {
            return alike.iter().map(|zone| flow(&format!("{indent}{}: ", zone.name), contents(zone), ", ")).collect();
        }
        let held = alike.iter().flat_map(|zone| {
            let label = |entry: String| {
                if zone.parent.is_some() { format!("{entry} {DIM}[{}]{DIM:#}", zone.name) } else { entry }
            };
            contents(zone).into_iter().map(label)
        });

        flow(&format!("{indent}{}: ", alike[0].parent.as_ref().unwrap_or(&alike[0].name)), held, ", ")
    };
    zones
        .chunk_by(|a, b| a.parent.is_some() && a.parent == b.parent)
        .filter(|alike| alike.iter().any(|zone| zone.hidden + zone.cards.len() > 0))
        .map(line)
        .collect()
}

pub(crate) fn table(view: &TableView) -> String {
    let mut text = format!("{BOLD}── {}, {}'s turn ──{BOLD:#}\n", view.phase, view.active);
    text.extend((!view.stats.is_empty()).then(|| stats(&view.stats) + "\n"));
    text += &zones(&view.zones, "");
    for seat in &view.seats {
        text += format!("{BOLD}{}{BOLD:#}  {}", seat.seat, stats(&seat.stats)).trim_end();
        text += &format!("\n{}", zones(&seat.zones, "  "));
    }
    for (place, (_, entry)) in (1..).zip(&view.stack) {
        text += &format!("{} #{place} {entry}\n", if place == 1 { "Stack:" } else { "      " });
    }
    text.extend((!view.added_rules.is_empty()).then(|| flow("In force: ", view.added_rules.iter().cloned(), ", ")));
    text.extend(view.panels.iter().filter(|panel| panel.is_shown).map(self::panel));
    let titles: Vec<String> =
        view.panels.iter().filter(|panel| !panel.is_shown).map(|panel| panel.title.clone()).collect();
    text.extend((!titles.is_empty()).then(|| flow("Panels: ", titles, ", ")));
    text
}

fn paragraph(text: &str, first: &str, indent: &str) -> String {
    wrapped(text, WIDTH, first, indent)
}

fn panel(panel: &Panel) -> String {
    panel
        .lines
        .iter()
        .fold(format!("{BOLD}{}{BOLD:#}\n", panel.title), |text, line| text + &paragraph(line, "  ", "    "))
}

/// The panels whose titles hold these words.
pub(super) fn panels_called(view: &TableView, typed: &str) -> Result<String, Error> {
    let found = view.panels.iter().filter(|panel| panel.title.to_lowercase().contains(&typed.to_lowercase()));
    Some(found.map(panel).collect::<String>()).filter(|text| !text.is_empty()).ok_or_else(|| {
        let titles = view.panels.iter().map(|panel| panel.title.as_str());
        Error::new(ErrorCode::UnknownName, "there is no such panel", suggest(typed, titles, "`table` shows the game"))
    })
}

/// A card with its options. One that is disabled has no number, and says why.
fn card_options(card: &CardOptions, all: &[Action]) -> String {
    let first = &card.options[0].refusal;
    let shared =
        first.as_ref().filter(|_| card.options.len() > 1 && card.options.iter().all(|option| option.refusal == *first));
    let refusal = |text: &String| paragraph(&format!("{DIM}({text}){DIM:#}"), "      ", "      ");
    let option = |option: &OptionView| {
        let number =
            all.iter().position(|action| *action == option.action).map_or("-".to_owned(), |at| (at + 1).to_string());
        let label = if option.text == option.label || option.label.is_empty() {
            String::new()
        } else {
            format!(" {DIM}[{}]{DIM:#}", option.label)
        };
        let why = option.refusal.as_ref().filter(|_| shared.is_none()).map(refusal).unwrap_or_default();
        paragraph(&(option.text.clone() + &label), &format!("  {BOLD}{number:>2}{BOLD:#}  "), "      ") + &why
    };
    let description = (!card.description.is_empty()).then(|| paragraph(&card.description, "  ", "  "));
    let lines: String =
        description.into_iter().chain(card.options.iter().map(option)).chain(shared.map(refusal)).collect();
    format!("{BOLD}{}{BOLD:#}\n{lines}", card.heading)
}

pub(super) fn menu(position: &Position, view: &TableView, seat: Seat, all: &[Action]) -> String {
    let context = view.prompt_context.as_ref().map(|text| format!("{DIM}{text}{DIM:#}\n")).unwrap_or_default();
    let is_on_card =
        |action: &Action| view.options.iter().flat_map(|card| &card.options).any(|option| option.action == *action);
    let others: Vec<Action> = all.iter().copied().filter(|action| !is_on_card(action)).collect();
    let cards: String = view.options.iter().map(|card| card_options(card, all)).collect();
    format!(
        "{context}{BOLD}{seat}{BOLD:#}, {}:\n{cards}{}",
        view.prompt.as_deref().unwrap_or("your move"),
        moves(position, all, &others)
    )
}

/// Those of `all` that are `shown`, each with its number among `all`.
pub(super) fn moves(position: &Position, all: &[Action], shown: &[Action]) -> String {
    if shown.len() > LONGEST_LIST {
        return format!(
            "{}  … and {} more, which can be typed\n",
            moves(position, all, &shown[..LONGEST_LIST]),
            shown.len() - LONGEST_LIST
        );
    }
    let shown: HashSet<&Action> = shown.iter().collect();
    let numbered = all.iter().enumerate().filter(|(_, action)| shown.contains(action));
    let entries: Vec<(usize, &Action, String)> =
        numbered.map(|(at, action)| (at + 1, action, position.move_words(action))).collect();
    if entries.len() <= LONG_LIST {
        return entries.iter().map(|(number, _, words)| format!("  {BOLD}{number:>2}{BOLD:#}  {words}\n")).collect();
    }
    // Moves that start alike share a line: by operation, and by card too if one card has several uses.
    let by_operation = entries.chunk_by(|a, b| a.1.operation == b.1.operation).flat_map(|alike| {
        let repeats = alike.windows(2).filter(|pair| pair[0].1.arguments[1] == pair[1].1.arguments[1]).count();
        alike.chunk_by(move |a, b| 2 * repeats < alike.len() || a.1.arguments[1] == b.1.arguments[1])
    });
    let line = |alike: &[(usize, &Action, String)]| {
        let first: Vec<&str> = alike[0].2.split(' ').collect();
        let shares = |length: &usize| {
            alike.iter().all(|(.., words)| {
                words.split(' ').take(*length).eq(first[..*length].iter().copied())
                    && words.split(' ').count() > *length
            })
        };
        let by_card = alike.len() > 1 && alike[0].1.arguments[1] == alike[alike.len() - 1].1.arguments[1];
        let shared = if by_card {
            (0..first.len()).rev().find(shares).unwrap_or(0)
        } else {
            usize::from(first.len() > 1 && alike.len() > 1)
        };
        let entry = |(number, _, words): &(usize, &Action, String)| {
            format!("{BOLD}[{number}]{BOLD:#} {}", words.split(' ').skip(shared).collect::<Vec<_>>().join(" "))
        };
        flow(
            &if shared == 0 { "  ".to_owned() } else { format!("  {}: ", first[..shared].join(" ")) },
            alike.iter().map(entry),
            "   ",
        )
    };
    by_operation.map(line).collect()
}

/// The best few, each with its number among `all`.
pub(super) fn hint(all: &[Action], hints: &[Hint]) -> String {
    let line = |Hint { action, words, expects, .. }: &Hint| {
        let number = all.iter().take_while(|other| *other != action).count() + 1;
        format!("  {BOLD}{number:>2}{BOLD:#}  {words}: {DIM}{expects}{DIM:#}\n")
    };
    "Best first, from what you can see:\n".to_owned() + &hints.iter().map(line).collect::<String>()
}

fn card_text(position: &Position, card: CardId) -> String {
    let CardText { name, types, description, stats: printed } = position.card_text(card);
    let facts: Vec<String> =
        [types.join(", "), stats(&printed)].into_iter().filter(|facts| !facts.is_empty()).collect();

    format!(
        "{BOLD}{name}{BOLD:#}  {DIM}{}{DIM:#}\n{}",
        facts.join("; "),
        if description.is_empty() { description } else { paragraph(&description, "  ", "  ") }
    )
}

/// The cards in the players' zones that the view shows.
pub(super) fn visible_cards(position: &Position, view: &TableView) -> String {
    let mut names: Vec<&str> =
        view.seats.iter().flat_map(|seat| &seat.zones).flat_map(|zone| &zone.cards).map(|card| &*card.name).collect();
    names.sort_unstable();
    names.dedup();
    names
        .into_iter()
        .filter_map(|name| position.game().schema().cards.find(name))
        .map(|card| card_text(position, card))
        .collect()
}

/// The card of this name, or else those whose names hold it.
pub(super) fn cards_called(position: &Position, typed: &str) -> Result<String, Error> {
    let cards = &position.game().schema().cards;
    let plain = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let exact = cards.ids().find(|&card| plain(cards.name(card)) == plain(typed));
    let found = cards
        .ids()
        .filter(|&card| exact.map_or_else(|| plain(cards.name(card)).contains(&plain(typed)), |exact| exact == card));
    Some(found.take(LONG_ZONE).map(|card| card_text(position, card)).collect::<String>())
        .filter(|text| !text.is_empty())
        .ok_or_else(|| {
            let help = closest(typed, cards.names())
                .map_or("`cards` reads all that you can see".to_owned(), |near| format!("did you mean `{near}`?"));
            Error::new(ErrorCode::UnknownName, format!("this game has no card called `{typed}`"), help)
        })
}
