//! The quoted part of `define phrase`: words, gaps, and the marks for choices and endings.

use super::words::{split, with_s};
use crate::limits;

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Word(String),
    Gap { name: String, sort: String, has_s: bool },
}

/// One way to say a phrase.
#[derive(Clone, Debug)]
pub struct Form {
    pub parts: Vec<Part>,
    /// Whether the words marked `(s)` have that ending. Nothing, while there are none.
    pub has_s: Option<bool>,
}

type Forms = Result<Vec<Form>, String>;

/// All the ways, or what is wrong with the wording.
pub fn forms(wording: &str) -> Forms {
    let mut rest = wording;
    let forms = sequence(&mut rest, 0)?;
    match rest.chars().next() {
        Some('|') => Err("a `|` parts the choices inside `<…>` or `[…]`".to_owned()),
        Some(stray) => Err(format!("this `{stray}` closes nothing")),
        None if forms.iter().any(|form| form.parts.is_empty()) => Err("this can be said with no words".to_owned()),
        None => Ok(forms),
    }
}

fn nothing() -> Form {
    Form { parts: Vec::new(), has_s: None }
}

fn sequence(rest: &mut &str, depth: usize) -> Forms {
    let mut forms = vec![nothing()];
    while let Some(first) = rest.chars().next().filter(|first| !"|>]}".contains(*first)) {
        let next = match first {
            '<' | '[' => choice(rest, depth)?,
            '{' => gap(rest)?,
            _ => words(rest)?,
        };
        if forms.len() * next.len() > limits::PHRASE_FORMS {
            return Err(format!("this can be said in more than {} ways", limits::PHRASE_FORMS));
        }
        let join = |a: &Form, b: &Form| {
            let agrees = a.has_s.zip(b.has_s).is_none_or(|(a, b)| a == b);
            agrees.then(|| Form { parts: [&a.parts[..], &b.parts].concat(), has_s: a.has_s.or(b.has_s) })
        };
        forms = forms.iter().flat_map(|a| next.iter().filter_map(|b| join(a, b))).collect();
    }
    Ok(forms)
}

fn choice(rest: &mut &str, depth: usize) -> Forms {
    let (mut forms, closing) = if rest.starts_with('[') { (vec![nothing()], ']') } else { (Vec::new(), '>') };
    if depth == limits::NESTING {
        return Err(format!("its brackets are nested more than {depth} deep"));
    }
    loop {
        *rest = &rest[1..];
        forms.extend(sequence(rest, depth + 1)?);
        if !rest.starts_with('|') || forms.len() > limits::PHRASE_FORMS {
            *rest = rest.strip_prefix(closing).ok_or(format!("a `{closing}` is missing"))?;
            return Ok(forms);
        }
    }
}

/// The forms of one part, by the mark that follows it: `(s)` agrees with the phrase, and `[s]` is free.
fn inflected(rest: &mut &str, plain: Part, others: Vec<Part>) -> Vec<Form> {
    let form = |part, has_s| Form { parts: vec![part], has_s };
    let Some(mark) = ["(s)", "[s]"].into_iter().find(|mark| rest.starts_with(mark)) else {
        return vec![form(plain, None)];
    };
    *rest = &rest[mark.len()..];
    let agreement = |has_s| (mark == "(s)").then_some(has_s);
    [form(plain, agreement(false))]
        .into_iter()
        .chain(others.into_iter().map(|part| form(part, agreement(true))))
        .collect()
}

fn gap(rest: &mut &str) -> Forms {
    let (inside, after) = rest[1..].split_once('}').ok_or("a `}` is missing")?;
    let (name, sort) =
        inside.split_once('(').map_or((inside, inside), |(name, sort)| (name, sort.trim_end_matches([')', ' '])));
    let is_name = |name: &str| name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphanumeric);
    if name.trim() != "_" && !is_name(name.trim()) || !is_name(sort.trim()) {
        return Err("a gap is written `{Sort}` or `{Name (Sort)}`".to_owned());
    }
    let part = |has_s| Part::Gap { name: name.trim().to_owned(), sort: sort.trim().to_owned(), has_s };
    *rest = after.strip_prefix('s').unwrap_or(after);
    Ok(inflected(rest, part(after.starts_with('s')), vec![part(true)]))
}

fn words(rest: &mut &str) -> Forms {
    let (text, after) = rest.split_at(rest.find(['<', '>', '[', ']', '{', '}', '|', '(']).unwrap_or(rest.len()));
    if text.is_empty() {
        return Err("round brackets stand only in `word(s)`, since a card's text keeps reminders in them".to_owned());
    }
    *rest = after;
    // An apostrophe is read by what stands before it, which may be a gap.
    let words = split(&format!("{}{text}", if text.starts_with('\'') { "x" } else { "" }));
    let mut parts: Vec<Part> =
        words.into_iter().skip(usize::from(text.starts_with('\''))).map(|word| Part::Word(word.text)).collect();
    let Some(Part::Word(last)) = parts.pop_if(|_| text.ends_with(char::is_alphabetic)) else {
        return Ok(vec![Form { parts, has_s: None }]);
    };
    let others = with_s(&last).into_iter().map(Part::Word).collect();
    let endings = inflected(rest, Part::Word(last), others).into_iter();
    Ok(endings.map(|ending| Form { parts: [&parts[..], &ending.parts].concat(), ..ending }).collect())
}
