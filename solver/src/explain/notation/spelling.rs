//! Whether typed words spell a name. Case and spacing do not count, but marks do: `Strike+` is not `Strike`.

use crate::explain::words::{SMALL_WORDS, split_words};

pub const MINUS: &str = "minus";
const PLUS: &str = "plus";
const DASHES: &str = "-‐‑–—−";
/// These only stand between words or around them.
const PUNCTUATION: &str = "_'\"`‘’“”„«».,:;()[]#/&\u{fe0f}";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    Whole,
    /// The name's marks may be left out.
    Unmarked,
    Part,
}

/// The words of a text, with each mark as a word of its own: `Strike+` gives `strike` and `plus`.
pub fn words_and_marks(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.chars().collect();
    let is = |at: usize, test: fn(char) -> bool| letters.get(at).copied().is_some_and(test);
    let (mut words, mut run) = (Vec::new(), String::new());
    for (at, &letter) in letters.iter().enumerate() {
        let follows_word = is(at.wrapping_sub(1), char::is_alphanumeric);
        let marks_thousands =
            || letter == ',' && is(at.wrapping_sub(1), char::is_numeric) && is_three_digits(&letters[at + 1..]);
        let mark = match letter {
            _ if marks_thousands() => continue,
            '+' => PLUS.to_owned(),
            _ if DASHES.contains(letter) && !follows_word && is(at + 1, char::is_numeric) => MINUS.to_owned(),
            _ if DASHES.contains(letter) && follows_word && !is(at + 1, char::is_alphanumeric) => MINUS.to_owned(),
            _ if letter.is_alphanumeric()
                || letter.is_whitespace()
                || DASHES.contains(letter)
                || PUNCTUATION.contains(letter) =>
            {
                run.push(letter);
                continue;
            }
            _ => letter.to_string(),
        };
        words.extend(split_words(&std::mem::take(&mut run)));
        words.push(mark);
    }
    words.extend(split_words(&run));
    words
}

fn is_three_digits(rest: &[char]) -> bool {
    rest.iter().take(4).take_while(|letter| letter.is_numeric()).count() == 3
}

pub fn is_mark(word: &str) -> bool {
    word == PLUS || word == MINUS || !word.contains(char::is_alphanumeric)
}

/// The words run together, but for numbers: `1 2` is not `12`.
pub fn joined<'w>(words: impl IntoIterator<Item = &'w String>) -> String {
    words.into_iter().fold(String::new(), |text, word| {
        let are_numbers = text.ends_with(char::is_numeric) && word.starts_with(char::is_numeric);
        text + if are_numbers { " " } else { "" } + word
    })
}

/// Whether `typed`, which is joined, gives the name whose words are `name`.
pub fn spells(typed: &str, name: &[String], strictness: Strictness) -> bool {
    // Most names are ruled out by their first letters, with nothing joined.
    if typed.bytes().next().is_some_and(|first| name.iter().all(|word| word.bytes().next() != Some(first))) {
        return false;
    }
    let is_long_enough = typed.len() >= 3 && !typed.starts_with(|c: char| c.is_ascii_digit());
    let whole = joined(name);
    whole == typed
        || match strictness {
            Strictness::Whole => name.len() > 1 && SMALL_WORDS.contains(&&*name[0]) && joined(&name[1..]) == typed,
            Strictness::Unmarked => joined(name.iter().filter(|word| !is_mark(word))) == typed,
            Strictness::Part => {
                let starts_at =
                    |from: usize| joined(name[from..].iter().filter(|word| !is_mark(word))).starts_with(typed);
                is_long_enough
                    && (typed.strip_suffix('s') == Some(&whole)
                        || whole.starts_with(typed)
                        || (0..name.len()).any(starts_at))
            }
        }
}
