//! Printed cards, as Chromium lays them out.

use cardlaw_solver::RandomBot;
use serde_json::{Value, json};

use super::Browser;
use crate::printing::meadow;
use crate::support::ask;

/// For each card: its size in millimetres once it is cut, its words, and whether any lie within 1.5 mm of the cut.
const MEASURE: &str = "const [bleed, mm] = [arguments[0], 96 / 25.4];
    document.body.classList.remove('turned');
    return [...document.querySelectorAll('.card')].map((card) => {
        const [box, edge] = [card.getBoundingClientRect(), (bleed + 1.5) * mm];
        const parts = [...card.querySelectorAll('.name, .types, .text, .chip')];
        const boxes = parts.filter((part) => part.textContent).map((part) => {
            const range = document.createRange();
            range.selectNodeContents(part);
            return range.getBoundingClientRect();
        });
        const isOut = (own) => own.left < box.left + edge || own.right > box.right - edge
            || own.top < box.top + edge || own.bottom > box.bottom - edge;
        return {
            name: card.dataset.name,
            size: [box.width, box.height].map((side) => Math.round(10 * (side / mm - 2 * bleed)) / 10),
            text: [...card.querySelectorAll('.text')].map((part) => part.textContent).join(''),
            overflows: boxes.some(isOut),
        };
    });";

const WORDS: [&str; 16] = [
    "a",
    "draw",
    "illicit",
    "WWWWMMMM",
    "AVATAR",
    "+1/+1,",
    "well-worn",
    "Überraschungsmöglichkeitenverzeichnisverwaltung",
    "карта",
    "κάρτα",
    "カードを引く。",
    "بطاقة",
    "קלף",
    "🔥🔥",
    "♥",
    "(2).",
];

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn a_printed_card_has_its_true_size_and_loses_no_word_without_a_warning() {
    let mut bot = RandomBot::new(1);
    let mut words = |most: usize| {
        let count = 1 + bot.choose(most);
        (0..count).map(|_| WORDS[bot.choose(WORDS.len())]).collect::<Vec<_>>().join(" ")
    };
    let mut cards = "define property Card.Motto (Text) = \"\".
define tag Rank { Ten }\ndefine tag Suit { Hearts }
define property Card.Rank (Rank) = empty.\ndefine property Card.Suit (Suit) = empty.\n"
        .to_owned();
    let texts: Vec<String> = (0..150).map(|number| words(1 + number)).collect();
    for (number, text) in texts.iter().enumerate() {
        cards += &format!("Card:\n    Name: \"{number} {}\"\n    Description: \"{text}\"\n", words(3));
        cards += &match number % 5 {
            0 => "    Image: art.svg\n    Cost: 12\n".to_owned(),
            1 => format!("    Category: Beast, VeryLongLivedWanderer\n    Cost: 1\n    Motto: \"{}\"\n", words(5)),
            2 => "    Rank: Ten\n    Suit: Hearts\n    Cost: 3\n".to_owned(),
            _ => String::new(),
        };
    }
    let folder = meadow(&cards);
    std::fs::write(folder.path().join("art.svg"), "<svg xmlns=\"http://www.w3.org/2000/svg\"/>").unwrap();

    let browser = Browser::open("about:blank");
    for (size, bleed, cut) in
        [("poker", 0, json!([63.5, 88.9])), ("mini", 3, json!([44, 68])), ("90x60", 0, json!([90, 60]))]
    {
        let answer = ask(&folder, &format!("print . --out {size} --size {size} --bleed {bleed}"));
        let warnings: Vec<&Value> = answer["warnings"].as_array().unwrap().iter().map(|own| &own["message"]).collect();
        assert!((5..120).contains(&warnings.len()), "{size}: {} warnings", warnings.len());
        browser.visit(&format!("file://{}/{size}/cards.html", folder.path().display()));
        browser.wait_for("[...document.fonts].every((font) => font.status === 'loaded')");
        let measured = browser.post("/execute/sync", json!({ "script": MEASURE, "args": [bleed] }));
        assert_eq!(measured.as_array().unwrap().len(), texts.len());
        for (number, (card, text)) in measured.as_array().unwrap().iter().zip(&texts).enumerate() {
            assert_eq!((&card["size"], &card["overflows"]), (&cut, &json!(false)), "{size}: {card}");
            let is_whole = without_spaces(card["text"].as_str().unwrap()) == without_spaces(text);
            let is_warned_of = warnings.iter().any(|own| own.as_str().unwrap().contains(&format!("\"{number} ")));
            assert_eq!(is_whole, !is_warned_of, "{size}: {card}");
        }
    }
}
