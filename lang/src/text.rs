//! Plain operations on text.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// Every text is read in this form, so that what looks the same is the same: accents are composed, lines end in `\n`,
/// and there is one space and one apostrophe. A control code becomes `\u{fffd}`, so that nothing quoted from a
/// stranger's game can give orders to a terminal.
pub fn normal_form(text: &str) -> Cow<'_, str> {
    let plain = |letter: char| match letter {
        '\n' | '\t' => Some(letter),
        '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}' => Some('\n'),
        '\u{1a}' | '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}' => None,
        '‘' | '’' => Some('\''),
        _ if letter.is_control() => Some(char::REPLACEMENT_CHARACTER),
        _ if letter.is_whitespace() => Some(' '),
        _ => Some(letter),
    };
    if text.chars().all(|letter| plain(letter) == Some(letter)) && unicode_normalization::is_nfc(text) {
        return Cow::Borrowed(text);
    }
    text.replace("\r\n", "\n").chars().filter_map(plain).nfc().collect()
}

/// The start of a text, with a mark if there was more.
pub fn cut_short(text: &str, letters: usize) -> String {
    text.char_indices().nth(letters).map_or_else(|| text.to_owned(), |(cut, _)| format!("{}…", &text[..cut]))
}

pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
