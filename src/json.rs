//! Reading JSON that a stranger may have written.

use cardlaw_lang::english::cut_short;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A parsed value takes far more memory than its text, and an object most of all.
const MOST_VALUES: usize = 2_500_000;
const OBJECT_WEIGHT: usize = 10;

/// The error says what is wrong, in a few words.
pub fn parse(text: &str) -> Result<Value, String> {
    let (mut values, mut is_quoted, mut bytes) = (0, false, text.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => is_quoted = !is_quoted,
            b',' | b'[' if !is_quoted => values += 1,
            b'{' if !is_quoted => values += OBJECT_WEIGHT,
            _ => {}
        }
    }
    if values > MOST_VALUES {
        return Err(format!("it holds more than {MOST_VALUES} values"));
    }
    serde_json::from_str(text).map_err(|error| error.to_string())
}

pub fn convert<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    serde_json::from_value(value).map_err(|error| {
        let cause = error.to_string().replace("usize", "a whole number").replace("u64", "a whole number");
        cut_short(cause.split(", expected one of").next().unwrap_or_default(), 160)
    })
}
