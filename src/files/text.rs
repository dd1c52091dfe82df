//! Bytes to text.

use cardlaw_lang::source::{Guess, Unreadable, normal_form};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// The detector takes a country as a hint. With a western one, a file with a single `£` or `ï` is Windows-1252, as the
/// manual promises, and other alphabets are still found.
const WESTERN: &[u8] = b"fr";

pub struct Decoded {
    pub text: String,
    /// The warning to give, if the text is not UTF-8 and has no mark to say what it is.
    pub guess: Option<Guess>,
}

/// The manual promises UTF-16 with no mark, which the detector leaves out. Its Latin letters have a zero on one side.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let has_zeros =
        |side: usize| 4 * bytes.iter().skip(side).step_by(2).filter(|byte| **byte == 0).count() > bytes.len();
    [(UTF_16BE, 0), (UTF_16LE, 1)].into_iter().find(|(_, side)| has_zeros(*side)).map(|(encoding, _)| encoding)
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(Some(WESTERN), Utf8Detection::Allow)
}

/// The error finishes the sentence "cannot read the file: …".
pub fn decode(bytes: &[u8]) -> Result<Decoded, Unreadable> {
    let (text, encoding, is_damaged) = unmarked_utf16(bytes).unwrap_or_else(|| detect(bytes)).decode(bytes);
    if text.contains('\0') {
        return Err(Unreadable::new(
            "it holds a zero byte, which no text does",
            "save it as UTF-8, or a workbook as `.xlsx`",
        ));
    }
    if is_damaged {
        return Err(Unreadable::new(
            format!("it starts as {} and does not go on so", encoding.name()),
            "save it again as UTF-8",
        ));
    }
    let guess = (encoding != UTF_8 && Encoding::for_bom(bytes).is_none()).then(|| {
        let valid =
            bytes.utf8_chunks().next().filter(|_| encoding.is_ascii_compatible()).map_or("", |chunk| chunk.valid());
        Guess {
            line: normal_form(valid).matches('\n').count(),
            message: format!("this text is not UTF-8, so it is read as {}, which is a guess", encoding.name()),
            help: "save it as UTF-8; if the rest of it is UTF-8 already, the stray byte is in this line".to_owned(),
        }
    });
    Ok(Decoded { text: text.into_owned(), guess })
}
