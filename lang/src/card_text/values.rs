//! Puts a value together from a template's words and what fills its gaps, with no more brackets than it needs.

/// How tightly a value holds together, or how tightly an operator needs it to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    If,
    Where,
    Or,
    And,
    Test,
    Sum,
    Product,
    Atom,
}

#[derive(Clone, Debug)]
pub struct Value {
    pub text: String,
    pub rank: Rank,
}

impl Value {
    pub fn atom(text: impl Into<String>) -> Value {
        Value { text: text.into(), rank: Rank::Atom }
    }

    /// Whether it is settled as the text is read.
    pub fn truth(&self) -> Option<bool> {
        self.text.parse().ok()
    }
}

pub struct Term {
    pub value: Value,
    pub follows_space: bool,
}

pub fn quoted(text: &str) -> String {
    crate::program::quoted(&crate::english::on_one_line(text))
}

fn word(terms: &[Term], at: usize) -> &str {
    terms.get(at).map_or("", |term| &term.value.text)
}

fn needed_after(word: &str) -> Rank {
    match word {
        "" | "(" | "[" | "," | "=" | "+=" | "-=" | ":" => Rank::If,
        "if" | "then" | "else" | "when" | "while" => Rank::Where,
        "where" | "or" => Rank::Or,
        "and" => Rank::And,
        "-" => Rank::Product,
        "*" | "/" | "%" => Rank::Atom,
        _ => Rank::Sum,
    }
}

fn needed_before(word: &str) -> Rank {
    match word {
        "" | ")" | "]" | "," => Rank::If,
        "where" | "then" | "else" => Rank::Where,
        "or" | "asking" | "at" | "such" | "because" | "is allowed" | "is not allowed" | "is necessary" => Rank::Or,
        "and" => Rank::And,
        "*" | "/" | "%" => Rank::Product,
        _ if word.starts_with('.') => Rank::Atom,
        _ => Rank::Sum,
    }
}

fn rank_of_operator(word: &str, next: &str) -> Rank {
    match word {
        "if" | "random" => Rank::If,
        "where" => Rank::Where,
        "or" => Rank::Or,
        "and" => Rank::And,
        "not" | "is" | "in" | "of" | "<" | "<=" | ">" | ">=" | "is possible" | "is not possible" => Rank::Test,
        "+" | "-" => Rank::Sum,
        "*" if next.starts_with('.') => Rank::Atom,
        "*" | "/" | "%" => Rank::Product,
        _ => Rank::Atom,
    }
}

/// Which terms from `at` on say nothing, or less than they seem to, and what takes their place.
fn simpler(terms: &[Term], at: usize) -> Option<(usize, Option<String>)> {
    let (before, [first, second, third]) =
        (word(terms, at.wrapping_sub(1)), [0, 1, 2].map(|ahead| word(terms, at + ahead)));
    let (starts, ends) = (needed_after(before), |ahead: usize| needed_before(word(terms, at + ahead)));
    let is_call = at > 0 && !terms[at].follows_space && !matches!(before, "(" | "[");
    let sum = first.parse::<u32>().ok().zip(third.parse::<u32>().ok()).and_then(|(a, b)| a.checked_add(b));
    match (first, second) {
        ("true", "and") | ("false", "or") if starts <= Rank::And && (first == "true" || starts <= Rank::Or) => {
            Some((2, None))
        }
        ("true", "or") | ("false", "and")
            if third.parse::<bool>().is_ok() && starts <= Rank::Or && ends(3) <= Rank::Or =>
        {
            Some((3, Some(first.to_owned())))
        }
        ("and", "true") if ends(2) <= Rank::And => Some((2, None)),
        ("where" | "when", "true") if ends(2) <= Rank::Or && third != "or" && at > 0 => Some((2, None)),
        ("for", "empty") | ("*", "1") => Some((2, None)),
        ("1", "*") if starts <= Rank::Product && !third.starts_with('.') => Some((2, None)),
        ("not", "true" | "false") if before != "is" && ends(2) <= Rank::And => {
            Some((2, Some((second == "false").to_string())))
        }
        ("(", _) if third == ")" && !is_call && terms[at + 1].value.rank == Rank::Atom => {
            Some((3, Some(second.to_owned())))
        }
        (_, "+") if starts <= Rank::Sum && ends(3) <= Rank::Sum => sum.map(|sum| (3, Some(sum.to_string()))),
        _ => None,
    }
}

pub fn join(mut terms: Vec<Term>) -> Value {
    let mut at = 0;
    while at < terms.len() {
        let Some((length, text)) = simpler(&terms, at) else {
            at += 1;
            continue;
        };
        let follows_space = terms[at].follows_space;
        terms.splice(at..at + length, text.map(|text| Term { value: Value::atom(text), follows_space }));
        if let Some(next) = terms.get_mut(at).filter(|next| length == 2 && next.follows_space) {
            next.follows_space = follows_space;
        }
        at = at.saturating_sub(2);
    }
    let (mut text, mut rank, mut depth) = (String::new(), Rank::Atom, 0usize);
    for (at, Term { value, follows_space }) in terms.iter().enumerate() {
        let (before, after) = (word(&terms, at.wrapping_sub(1)), word(&terms, at + 1));
        let is_bare = value.rank >= needed_after(before).max(needed_before(after));
        if depth == 0 && is_bare {
            rank = rank.min(value.rank).min(rank_of_operator(&value.text, after));
        }
        depth = (depth + usize::from(matches!(&*value.text, "(" | "[")))
            .saturating_sub(usize::from(matches!(&*value.text, ")" | "]")));
        let (open, close) = if is_bare { ("", "") } else { ("(", ")") };
        text.extend([if *follows_space && at > 0 { " " } else { "" }, open, &value.text, close]);
    }
    Value { text, rank }
}
