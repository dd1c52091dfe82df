//! The `cardlaw` library for JavaScript. `package/engine.d.ts` describes all that is exported here.
//!
//! Values cross as JSON, so that they have the shapes of the command's answers, and so that a wrong argument is refused
//! where JavaScript would turn it into some number.

mod game;
mod position;
mod table;
mod values;

use wasm_bindgen::prelude::wasm_bindgen;

/// A panic would otherwise reach JavaScript as a bare "unreachable".
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}
