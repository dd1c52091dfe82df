//! A card's text to words, numbers and marks.

use crate::english::parted_at_capitals;
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Word {
    /// In lower case, with one spelling for each mark.
    pub text: String,
    pub place: Range<usize>,
    /// Whether it is a full stop that also ends a line, or stands for the end of one.
    pub ends_line: bool,
}

/// Brackets that open with one of these say more than a reminder does.
const CONTINUING: [&str; 7] = ["and ", "but ", "except ", "if ", "or ", "then ", "unless "];

#[rustfmt::skip]
const NUMBERS: [&str; 21] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve", "thirteen",
    "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
];

impl Word {
    pub fn number(&self) -> Option<usize> {
        self.text.parse().ok().or_else(|| NUMBERS.iter().position(|number| *number == self.text))
    }
}

/// Every word and mark, with a line break as one more.
pub fn split(text: &str) -> Vec<Word> {
    let (mut words, mut start, mut is_quoted) = (Vec::new(), 0, false);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let run = |fits: fn(char) -> bool| rest.find(|letter| !fits(letter)).unwrap_or(rest.len());
        let ending =
            |ending: &str| rest.strip_prefix(ending).is_some_and(|after| !after.starts_with(char::is_alphabetic));
        let follows_word = text[..start].ends_with(char::is_alphanumeric);
        let (length, mark) = match first {
            ' ' | '\t' | '\\' => (1, Some("")),
            '0'..='9' => (run(|letter| letter.is_ascii_digit()), None),
            _ if first.is_alphabetic() => {
                let length = run(char::is_alphabetic);
                (length + if rest[length..].starts_with("'t") { 2 } else { 0 }, None)
            }
            '\'' if follows_word && let Some(found) = ["'s", "'ve", "'re"].into_iter().find(|own| ending(own)) => {
                (found.len(), None)
            }
            '\'' if text[..start].ends_with('s') && !is_quoted => (1, Some("'s")),
            '\'' => {
                is_quoted = !is_quoted;
                (1, Some("\""))
            }
            '.' if rest.starts_with("...") => (3, Some(":")),
            '…' => (first.len_utf8(), Some(":")),
            '!' => (1, Some(".")),
            '“' | '”' | '„' | '«' | '»' => (first.len_utf8(), Some("\"")),
            '–' | '—' | '−' => (first.len_utf8(), Some("-")),
            '•' => (first.len_utf8(), Some(";")),
            _ => (first.len_utf8(), None),
        };
        let word = mark.map_or_else(|| rest[..length].to_lowercase(), str::to_owned);
        words.extend((!word.is_empty()).then_some(Word { text: word, place: start..start + length, ends_line: false }));
        start += length;
    }
    words
}

/// The words that are read: without reminders, with a full stop at the end of each line, and none after the last.
pub fn of_card(text: &str) -> Vec<Word> {
    let mut words = of_unfinished(text);
    words.pop_if(|last| last.text == ".");
    words
}

/// The same for a text that may go on.
pub fn of_unfinished(text: &str) -> Vec<Word> {
    let all = without_reminders(text, split(text));
    let (mut words, mut quotes): (Vec<Word>, usize) = (Vec::new(), 0);
    for (at, word) in all.iter().enumerate() {
        let runs_on = all.get(at + 1).is_some_and(|next| text[next.place.clone()].starts_with(char::is_lowercase));
        let last = words.last().map_or(":", |last| &last.text);
        let (is_open, has_stop) = (matches!(last, ":" | "-" | "," | ";"), last == ".");
        quotes += usize::from(word.text == "\"");
        match &*word.text {
            "\n" | "." | ";" if is_open => {}
            "\n" if runs_on => {}
            "\n" if has_stop => words.iter_mut().rev().take(1).for_each(|stop| stop.ends_line = true),
            "\n" => words.push(Word { text: ".".to_owned(), ends_line: true, ..word.clone() }),
            "." if has_stop => {}
            // A bullet opens a line, and parts it from the one above.
            ";" if has_stop => words.iter_mut().rev().take(1).for_each(|stop| *stop = word.clone()),
            // A stop inside the closing quote also ends the sentence around it, unless that goes on.
            "\"" if has_stop && quotes % 2 == 0 => {
                let stop = words.pop().filter(|_| !runs_on && all.get(at + 1).is_none_or(|next| next.text != ","));
                words.extend([word.clone()].into_iter().chain(stop));
            }
            _ => words.push(word.clone()),
        }
    }
    words
}

/// A lone number in brackets is that number. A bracket that is never closed stays, and no phrase has it.
fn without_reminders(text: &str, all: Vec<Word>) -> Vec<Word> {
    let (mut words, mut open): (Vec<Word>, Vec<usize>) = (Vec::new(), Vec::new());
    for word in all {
        if word.text == ")"
            && let Some(first) = open.pop()
        {
            let opening = words.remove(first);
            let inside = &text[opening.place.end..word.place.start];
            if inside.trim().parse::<usize>().is_err() && !CONTINUING.iter().any(|own| inside.starts_with(own)) {
                words.truncate(first);
            }
            continue;
        }
        open.extend((word.text == "(").then_some(words.len()));
        words.push(word);
    }
    words
}

/// A name as words: `DivineShield` is "divine shield".
pub fn of_name(name: &str) -> Vec<String> {
    split(&parted_at_capitals(name)).into_iter().map(|word| word.text).collect()
}

/// The ways to spell a noun's plural, or a verb after "he". The usual one is first.
pub fn with_s(word: &str) -> Vec<String> {
    let irregular = [("have", "has"), ("are", "is"), ("don't", "doesn't")];
    if let Some((_, own)) = irregular.iter().find(|(plain, _)| *plain == word) {
        return vec![(*own).to_owned()];
    }
    let stem = word.strip_suffix('f').or_else(|| word.strip_suffix("fe"));
    let others =
        stem.map(|stem| format!("{stem}ves")).into_iter().chain(word.ends_with('o').then(|| format!("{word}s")));
    [crate::english::with_s(word)].into_iter().chain(others).collect()
}

/// What one of them is called, for a name that only a text has.
pub fn without_s(name: &str) -> Option<String> {
    let endings = [
        ("lves", "lf"),
        ("mies", "my"),
        ("lies", "ly"),
        ("ries", "ry"),
        ("pies", "py"),
        ("sses", "ss"),
        ("xes", "x"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("s", ""),
    ];
    endings.iter().find_map(|(plural, singular)| Some(format!("{}{singular}", name.strip_suffix(plural)?)))
}
