use wasm_bindgen::prelude::*;
#[wasm_bindgen]
pub fn f(a: &str) -> String {
    let mut p = cardlaw::Position::load(a).unwrap();
    p.play(a).unwrap();
    format!("{}{}", p.why(a).unwrap(), p.save())
}
