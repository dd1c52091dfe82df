//! One text to its one meaning, or to why it has none.

use std::ops::Range;

use super::chart::{Chart, Said};
use super::expansion::{Expansion, Tokens};
use super::frontier::Frontier;
use super::phrasebook::{Phrasebook, ROOT};
use super::script::{Written, printed};
use super::words;
use crate::diagnostic::ErrorCode;
use crate::english::{Help, excerpt};
use crate::limits;
use crate::source::Span;

#[derive(Default)]
pub struct Reading {
    pub lines: Vec<Written>,
    /// The cards that it is the first to describe.
    pub tokens: Vec<Written>,
    /// The phrases that it uses, and where.
    pub uses: Vec<(usize, Range<usize>)>,
}

pub struct Failure {
    pub code: ErrorCode,
    pub place: Range<usize>,
    pub message: String,
    pub help: Help,
    /// The two phrases that have the same words, if that is the cause.
    pub rivals: Option<[Span; 2]>,
}

pub struct Reader<'a> {
    pub book: &'a Phrasebook,
    tokens: Tokens,
    /// Of all the texts so far.
    pub steps: usize,
}

impl<'a> Reader<'a> {
    pub fn new(book: &'a Phrasebook) -> Self {
        Self { book, tokens: Tokens::default(), steps: 0 }
    }

    pub fn read(&mut self, text: &str, categories: &[String]) -> Result<Reading, Failure> {
        let fail = |code, place, message: &str, help: &str| Failure {
            code,
            place,
            message: message.to_owned(),
            help: help.into(),
            rivals: None,
        };
        let too_much = |message: &str| {
            fail(ErrorCode::OverLimit, 0..text.len(), message, "say it more simply, or give the card a script")
        };
        let words = Some(text).filter(|text| text.len() <= limits::TEXT_BYTES).map(words::of_card);
        let Some(words) = words.filter(|words| words.len() <= limits::TEXT_WORDS) else {
            return Err(too_much(&format!(
                "a card's text has at most {} words and marks, and {} bytes",
                limits::TEXT_WORDS,
                limits::TEXT_BYTES
            )));
        };
        if words.is_empty() {
            return Ok(Reading::default());
        }
        let Some(root) = self.book.sort(ROOT) else {
            return Err(fail(
                ErrorCode::UnreadableText,
                0..text.len(),
                "this game has no phrases to read a card's text with",
                "add `import std.english.`",
            ));
        };
        let chart = Chart::new(self.book, text, &words, categories);
        self.steps += chart.steps;
        let crowded = || too_much("this text can be read in too many ways");
        let whole = Some(chart.whole(root)).filter(|_| !chart.is_spent()).ok_or_else(crowded)?;

        let (mut meanings, mut refusal) = (Vec::<(String, _, _, _)>::new(), None);
        for &edge in &whole {
            let mut expansion = Expansion::new(&chart, &self.tokens);
            match expansion.card(edge) {
                Ok(lines) => {
                    let tokens: Vec<Written> = expansion.tokens.iter().map(|(.., token)| token.clone()).collect();
                    let meaning = printed(&lines) + &printed(&tokens);
                    if meanings.iter().all(|(known, ..)| *known != meaning) {
                        meanings.push((meaning, edge, lines, expansion.tokens));
                    }
                }
                Err(found) => refusal = refusal.or(Some(found)),
            }
            self.steps += expansion.size;
        }
        if let [(first, a, ..), (second, b, ..), ..] = &meanings[..] {
            let [a, b] = parting(&chart, *a, *b).map(|edge| &chart.edges[edge]);
            let (place, form) = (chart.place(&a.words), |form: &usize| &self.book.forms[*form]);
            let rivals = match (&a.said, &b.said) {
                (Said::Phrase { form: a, .. }, Said::Phrase { form: b, .. }) if form(a).symbols == form(b).symbols => {
                    Some([a.min(b), a.max(b)].map(|own| self.book.phrases[form(own).phrase].span))
                }
                _ => None,
            };
            let indented = |meaning: &str| meaning.lines().map(|line| format!("\n    {line}")).collect::<String>();
            let help = format!("reword it. It could be:{}\nor:{}", indented(first), indented(second));
            let message = format!("\"{}\" can be read in two ways", excerpt(&text[place.clone()]));
            return Err(Failure { rivals, ..fail(ErrorCode::Ambiguous, place, &message, &help) });
        }
        match (meanings.pop(), refusal) {
            _ if whole.iter().any(|&edge| chart.is_crowded(edge)) => Err(crowded()),
            (Some((_, edge, lines, tokens)), _) => {
                let used = |edge: &super::chart::Edge| match edge.said {
                    Said::Phrase { form, .. } => Some((self.book.forms[form].phrase, chart.place(&edge.words))),
                    Said::Name(_) => None,
                };
                let uses = chart.within(edge).into_iter().filter_map(used).collect();
                self.tokens.extend(tokens.iter().map(|(name, body, _)| (name.clone(), body.clone())));
                Ok(Reading { lines, tokens: tokens.into_iter().map(|(.., token)| token).collect(), uses })
            }
            (None, Some(refusal)) => Err(fail(
                ErrorCode::UnreadableText,
                chart.place(&chart.edges[refusal.edge].words),
                &refusal.message,
                "reword it, or give the card a script",
            )),
            (None, None) => {
                let frontier = Frontier::of(&chart, root);
                let (message, help) = frontier.explain(&chart);
                let place = words[frontier.word.min(words.len() - 1)].place.clone();
                Err(Failure { code: ErrorCode::UnreadableText, place, message, help, rivals: None })
            }
        }
    }

    /// The words that could follow the start of a text, each with its phrase or its sort.
    pub fn continuations(&self, text: &str, categories: &[String]) -> Vec<(String, String)> {
        let words = Some(text).filter(|text| text.len() <= limits::TEXT_BYTES).map(words::of_unfinished);
        let Some((words, root)) = words.filter(|words| words.len() <= limits::TEXT_WORDS).zip(self.book.sort(ROOT))
        else {
            return Vec::new();
        };
        let chart = Chart::new(self.book, text, &words, categories);
        let frontier = Frontier::of(&chart, root);
        if frontier.word == words.len() { frontier.continuations(&chart) } else { Vec::new() }
    }
}

/// The smallest parts in which two readings differ. They have the same words.
fn parting(chart: &Chart, mut a: usize, mut b: usize) -> [usize; 2] {
    while let (Said::Phrase { form, gaps }, Said::Phrase { form: other, gaps: others }) =
        (&chart.edges[a].said, &chart.edges[b].said)
    {
        let pair = gaps.iter().zip(others).find(|(a, b)| a != b).filter(|_| form == other);
        let Some(pair) = pair.filter(|(a, b)| chart.edges[**a].words == chart.edges[**b].words) else { break };
        (a, b) = (*pair.0, *pair.1);
    }
    [a, b]
}
