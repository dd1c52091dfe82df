//! A summary, as one HTML page that needs no script and no other file.

use cardlaw_lang::ids::Seat;
use html_escape::encode_text;

use super::summary::{Card, Count, Rate, Summary};
use super::text::{CARD_COLUMNS, COMPARISON_COLUMNS, headline};

/// It tells an earlier report from any other page.
pub const OPENING: &str =
    r#"<!doctype html><html lang="en"><head><meta charset="utf-8"><meta name="generator" content="cardlaw">"#;
const STYLE: &str = include_str!("page.css");

/// Markup. A game's own words become it only through [`text`].
struct Html(String);

fn text(words: impl std::fmt::Display) -> Html {
    Html(encode_text(&words.to_string()).into_owned())
}

fn section(title: &str, note: &str, Html(body): Html) -> String {
    format!("<section><h2>{}</h2><p>{}</p>{body}</section>\n", text(title).0, text(note).0)
}

fn table<'h>(
    header: impl IntoIterator<Item = &'h str>,
    rows: impl Iterator<Item = impl IntoIterator<Item = Html>>,
) -> Html {
    let header: String = header.into_iter().map(|cell| format!("<th>{}</th>", text(cell).0)).collect();
    let rows: String = rows
        .map(|row| {
            format!("<tr>{}</tr>\n", row.into_iter().map(|Html(cell)| format!("<td>{cell}</td>")).collect::<String>())
        })
        .collect();
    Html(format!("<table><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table>"))
}

fn chart(shapes: &str, label: impl std::fmt::Display) -> Html {
    Html(format!(r#"<div class="chart"><svg aria-hidden="true">{shapes}</svg><span>{}</span></div>"#, text(label).0))
}

fn rectangle(share: f64) -> String {
    format!(r#"<rect width="{:.2}%" height="100%" rx="2"/>"#, 100.0 * share)
}

/// A bar, with its interval drawn over it and a mark at `usual`.
fn rate_bar(rate: Rate, usual: f64) -> Html {
    let [low, high, usual] = [rate.low, rate.high, usual].map(|share| format!("{:.2}%", 100.0 * share));
    let marks = format!(
        r#"<line class="interval" x1="{low}" x2="{high}" y1="50%" y2="50%"/><line class="usual" x1="{usual}" x2="{usual}" y1="0" y2="100%"/>"#
    );
    chart(&(rectangle(rate.rate) + &marks), rate)
}

fn counts(header: [&str; 2], counts: &[Count], label: impl Fn(u64) -> String) -> Html {
    let most = counts.iter().map(|entry| entry.count).max().unwrap_or(0).max(1) as f64;
    table(
        header,
        counts
            .iter()
            .map(|entry| [text(&entry.name), chart(&rectangle(entry.count as f64 / most), label(entry.count))]),
    )
}

fn histogram(summary: &Summary) -> Html {
    let bars = &summary.length.bars;
    let (most, width) = (bars.iter().map(|bar| bar.count).max().unwrap_or(0).max(1) as f64, 100.0 / bars.len() as f64);
    let bar = |(at, Count { name, count }): (usize, &Count)| {
        let (left, height) = (at as f64 * width, 100.0 * *count as f64 / most);
        format!(
            r#"<rect x="{left:.2}%" y="{:.2}%" width="{:.2}%" height="{height:.2}%"><title>{name}: {count} games</title></rect>"#,
            100.0 - height,
            0.92 * width
        )
    };
    let bars: String = bars.iter().enumerate().map(bar).collect();
    let (shortest, longest) = (summary.length.shortest, summary.length.longest);
    Html(format!(
        r#"<svg class="histogram" role="img" aria-label="Games by their length">{bars}</svg><div class="axis"><span>{shortest}</span><span>decisions</span><span>{longest}</span></div>"#
    ))
}

pub fn html(summary: &Summary) -> String {
    let players = summary.bots.len();
    let usual = summary.per_game(summary.wins.iter().sum()) / players as f64;
    let seat = |seat: usize| {
        let score = if summary.keeps_score { format!("{:.2}", summary.mean_scores[seat]) } else { String::new() };
        [text(Seat::at(seat)), text(&summary.bots[seat]), rate_bar(summary.win_rates[seat], usual), text(score)]
    };
    let header = ["Seat", "Bot", "Wins", if summary.keeps_score { "Mean score" } else { "" }];
    let mut body = section(
        "Wins by seat",
        "A dark line is a 95% interval, and the dashed one is an even share.",
        table(header, (0..players).map(seat)),
    );
    if !summary.decks.is_empty() {
        let rows = summary.decks.iter().map(|own| {
            let rates =
                own.against.iter().map(|other| other.win_rate.map_or_else(|| text("-"), |rate| rate_bar(rate, usual)));
            [text(&own.deck)].into_iter().chain(rates)
        });
        let note = "How often the deck of each row won, alone or not, in the finished games that had both. The decks change seats.";
        body += &section("Deck against deck", note, table(super::text::deck_columns(summary), rows));
    }
    if let Some(comparison) = &summary.comparison {
        let rows = comparison.differences.iter().map(|difference| {
            difference
                .cells()
                .map(|cell| if difference.beyond_noise { Html(format!("<b>{}</b>", text(cell).0)) } else { text(cell) })
        });
        body += &section(
            &format!("With {}", comparison.change),
            "On the same seeds. Noise is three standard errors.",
            table(COMPARISON_COLUMNS, rows),
        );
    }
    let length = format!(
        "{:.1} decisions a game, median {}, with {:.1} choices each.",
        summary.per_game(summary.decisions),
        summary.length.median,
        summary.choices_per_decision()
    );
    body += &section("Length", &length, histogram(summary));
    body += &section(
        "Endings",
        "",
        counts(["", "Games"], &summary.endings, |games| format!("{:.1}%", 100.0 * summary.per_game(games))),
    );
    if let Some(stats) = &summary.stats {
        for (title, names) in stats.idle() {
            body += &section(
                title,
                "",
                Html(format!(
                    "<ul>{}</ul>",
                    names.iter().map(|name| format!("<li>{}</li>", text(name).0)).collect::<String>()
                )),
            );
        }
        let per_game = |times: u64| format!("{:.2}", summary.per_game(times));
        let usual = usual * summary.games as f64 / summary.finished.max(1) as f64;
        let rate = |rate: Option<Rate>| rate.map_or_else(|| text("-"), |rate| rate_bar(rate, usual));
        let card = |card: &Card| {
            [
                text(&card.name),
                text(per_game(card.drawn)),
                rate(card.wins_when_drawn),
                text(per_game(card.played)),
                rate(card.wins_when_played),
            ]
        };
        let note = "Of the seats that drew or played the card in a finished game, the share that won. A card that comes late looks better where winners play longer.";
        body += &section("Cards", note, table(CARD_COLUMNS, stats.cards.iter().map(card)));
        body += &section("Rules that block most", "", counts(["", "Moves blocked, a game"], &stats.blocks, per_game));
    }
    let (title, lead) = (text(format!("{}: playtest report", summary.game)).0, text(headline(summary)).0);
    format!(
        r#"{OPENING}<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title><style>{STYLE}</style></head>
<body><h1>{title}</h1><p>{lead}. Seed {}, from game {}.</p>
{body}</body></html>
"#,
        summary.seed, summary.first_game
    )
}
