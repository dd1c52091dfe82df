//! Arguments, answers and errors, as JavaScript has them.

use cardlaw::{Error, ErrorCode};
use js_sys::JSON;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./error.js")]
extern "C" {
    type CardlawError;

    #[wasm_bindgen(constructor)]
    fn new(message: &str, details: JsValue) -> CardlawError;
}

/// An error that is thrown as a `CardlawError`.
pub struct Thrown(Error);

pub type Result<T> = std::result::Result<T, Thrown>;

impl From<Error> for Thrown {
    fn from(error: Error) -> Thrown {
        Thrown(error)
    }
}

impl From<Thrown> for JsValue {
    fn from(Thrown(error): Thrown) -> JsValue {
        let (kind, explanation) = match &error {
            Error::Mistakes(_) => ("mistakes", None),
            Error::Illegal(explanation) => ("illegal", Some(explanation)),
            Error::Fault(_) => ("fault", None),
            _ => ("request", None),
        };
        let details = json!({ "kind": kind, "code": error.code().name(), "diagnostics": error.diagnostics(), "explanation": explanation });
        CardlawError::new(error.to_string().trim_end(), to_js(&details)).into()
    }
}

pub fn to_js(value: &impl Serialize) -> JsValue {
    JSON::parse(&serde_json::to_string(value).unwrap_or_default()).unwrap_or_default()
}

/// Reads an argument, which the error calls `name`. One that is left out is read as `null`.
pub fn from_js<T: DeserializeOwned>(name: &str, value: &JsValue) -> Result<T> {
    let refuse = |cause: &str| {
        Error::new(ErrorCode::BadRequest, format!("cannot use `{name}`: {cause}"), "`engine.d.ts` gives its type")
    };
    let text = JSON::stringify(value).map_err(|_| refuse("it cannot be written as JSON"))?;
    // JSON has null for a number that is not finite, and a seat that is null sees every card.
    if value.as_f64().is_some_and(|number| !number.is_finite()) {
        return Err(refuse("it is not a finite number").into());
    }
    let read = serde_json::from_str(&text.as_string().unwrap_or_else(|| "null".to_owned()));
    Ok(read.map_err(|error| {
        let cause = error.to_string().replace("usize", "a whole number from 0");
        refuse(cause.rsplit_once(" at line ").map_or(&cause, |(cause, _)| cause))
    })?)
}

/// JavaScript rounds a whole number beyond this.
const LARGEST_EXACT: u64 = (1 << f64::MANTISSA_DIGITS) - 1;

/// A seed, which must be given as text if it is large.
pub fn seed(value: &serde_json::Value) -> Result<Option<u64>> {
    let seed = match value {
        serde_json::Value::Null => return Ok(None),
        serde_json::Value::String(text) => cardlaw::seed_from(text).ok(),
        other => other.as_u64().filter(|&seed| seed <= LARGEST_EXACT),
    };
    let help = "give a whole number from 0, and one beyond `Number.MAX_SAFE_INTEGER` as a string";
    Ok(Some(seed.ok_or_else(|| Error::new(ErrorCode::InvalidValue, format!("{value} is not a seed"), help))?))
}
