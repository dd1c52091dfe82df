//! Wording that messages share: near misses, lists, articles and plurals.

mod claims;
mod help;
mod participles;

pub use claims::{Claim, Standing};
pub use help::Help;
pub use participles::past_participle;

use convert_case::Boundary;

use crate::text::normal_form;
pub use crate::text::{cut_short, on_one_line};

/// The candidate that `wrong` is most likely a slip for.
pub fn closest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lower = wrong.to_lowercase();
    let length = lower.chars().count();
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let is_far = candidate.chars().count().abs_diff(length) > length / 3;
        let edits = if is_far {
            candidate.len().abs_diff(lower.len()).max(length / 3 + 1)
        } else {
            strsim::osa_distance(&lower, &candidate)
        };
        let extends =
            length > 2 && candidate.len() > 2 && (candidate.starts_with(&lower) || lower.starts_with(&candidate));
        if edits <= length / 3 { Some(edits) } else { extends.then_some(length + edits) }
    };
    let near = candidates.into_iter().filter(|candidate| *candidate != wrong && length < 200);
    near.filter_map(|candidate| Some((distance(candidate)?, candidate))).min().map(|(_, candidate)| candidate)
}

/// "did you mean …?", or else the first few candidates, or else `otherwise`.
pub fn suggest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>, otherwise: &str) -> Help {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    if let Some(near) = closest(wrong, candidates.iter().copied()) {
        return Help::did_you_mean(near);
    }
    if candidates.is_empty() {
        return otherwise.into();
    }
    let known = list(candidates.iter().map(|name| format!("`{name}`")), "and");
    if otherwise.is_empty() { format!("there is {known}") } else { format!("there is {known}; {otherwise}") }.into()
}

/// "a, b and c". A long list ends in "and 7 more".
pub fn list(entries: impl IntoIterator<Item = String>, joiner: &str) -> String {
    const SHOWN: usize = 12;
    let mut entries: Vec<String> = entries.into_iter().collect();
    if entries.len() > SHOWN + 1 {
        let more = entries.len() - SHOWN;
        entries.truncate(SHOWN);
        entries.push(format!("{more} more"));
    }
    match entries.pop() {
        Some(last) if entries.is_empty() => last,
        Some(last) => format!("{} {joiner} {last}", entries.join(", ")),
        None => String::new(),
    }
}

/// The start of something that a person wrote, to quote back at them.
pub fn excerpt(text: &str) -> String {
    normal_form(&cut_short(&on_one_line(text), 70)).into_owned()
}

/// "an Arm", "a Unit".
pub fn a(noun: &str) -> String {
    let word = noun.trim_start_matches(|c: char| !c.is_alphanumeric());
    format!("{} {noun}", if in_definite::is_an(word) == in_definite::Is::An { "an" } else { "a" })
}

/// "Allies".
pub fn plural(noun: &str) -> String {
    pluralizer::pluralize(noun, 2, false)
}

pub fn is_plural(noun: &str) -> bool {
    noun.ends_with('s') && plural(noun) == noun || noun.to_lowercase().ends_with("people")
}

/// "1 card", "2 cards".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {}", if number == 1 { noun.to_owned() } else { plural(noun) })
}

/// "1 Coin", "2 more Coins", "3 Mana": so much of something whose name is a plural if it can be counted.
pub fn amount(number: &str, name: &str) -> String {
    let is_one = number.split(' ').next() == Some("1") && is_plural(name);
    format!("{number} {}", if is_one { pluralizer::pluralize(name, 1, false) } else { name.to_owned() })
}

/// `LeftArm` gives "Left Arm". A run of capitals, as in `MaxHP`, stays one word.
pub fn parted_at_capitals(name: &str) -> String {
    convert_case::split(&name, &[Boundary::LowerUpper]).join(" ")
}

/// A name as running text has it: `LeftArm` gives "Left Arm", and `Pile(Hearts)` gives "Pile Hearts".
pub fn spaced(name: &str) -> String {
    parted_at_capitals(name).replace(['_', '.', '(', ')'], " ").trim().to_owned()
}

pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// With a capital and a full stop.
pub fn sentence(words: &str) -> String {
    let has_stop = words.trim_end_matches(['”', '"']).ends_with(['.', '!', '?']);
    capitalised(words) + if has_stop { "" } else { "." }
}

/// What one element of the list `name` may be called: nothing, if the name is not a plural.
pub fn singulars(name: &str) -> Vec<String> {
    if name.ends_with("ss") || name.ends_with("us") {
        return Vec::new();
    }
    let endings = [("s", ""), ("ies", "y"), ("es", "")];
    endings.iter().filter_map(|(plural, singular)| Some(format!("{}{singular}", name.strip_suffix(plural)?))).collect()
}

/// "[a, b, c]", for a list that stands among others.
pub fn bracketed(entries: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", entries.into_iter().collect::<Vec<_>>().join(", "))
}

/// "play" to "plays", and "ally" to "allies".
pub fn with_s(word: &str) -> String {
    match word.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        Some(stem) => format!("{stem}ies"),
        None if word.ends_with(['s', 'x', 'z', 'o']) || word.ends_with("ch") || word.ends_with("sh") => {
            format!("{word}es")
        }
        None => format!("{word}s"),
    }
}

/// "plays" to "play": the form that goes with "you", or with several.
pub fn without_s(verb: &str) -> String {
    let irregular = [("is", "are"), ("was", "were"), ("has", "have")].into_iter().find(|(own, _)| *own == verb);
    let after_hiss = || ["sses", "shes", "ches", "xes", "zzes", "oes"].iter().any(|ending| verb.ends_with(ending));
    match (irregular, verb.strip_suffix("ies")) {
        (Some((_, other)), _) => other.to_owned(),
        (_, Some(stem)) if stem.len() > 1 => format!("{stem}y"),
        _ if after_hiss() => verb[..verb.len() - 2].to_owned(),
        _ => verb.strip_suffix('s').unwrap_or(verb).to_owned(),
    }
}

/// Whether a verb tells what a thing does, and cannot be done to it.
pub fn is_intransitive(verb: &str) -> bool {
    const VERBS: &str = "appear arrive awake collapse decay depart die disappear emerge enter erupt escape expire \
        fade faint fall flee hatch perish retreat rise sleep starve survive vanish wither";
    VERBS.split_whitespace().any(|own| own == verb)
}

/// "P1's", "your", "its".
pub fn possessive(name: &str) -> String {
    match name {
        "you" => "your".to_owned(),
        "it" => "its".to_owned(),
        _ => format!("{name}'s"),
    }
}

#[cfg(test)]
mod tests {
    use crate::english::{a, amount, count, spaced};

    #[test]
    fn a_name_is_parted_where_a_capital_follows_a_small_letter() {
        let names =
            ["LeftArm", "MaxHP", "HPLeft", "Row2Left", "Pile(Hearts)", "_Seen", "GroßÄrger", "КрасныйКонь", "手札"];
        let words =
            ["Left Arm", "Max HP", "HPLeft", "Row2Left", "Pile Hearts", "Seen", "Groß Ärger", "Красный Конь", "手札"];
        assert_eq!(names.map(spaced), words);
    }

    #[test]
    fn articles_and_plurals_go_by_the_word() {
        assert_eq!(["Unit", "Heir", "`Arm`", "8"].map(a), ["a Unit", "an Heir", "an `Arm`", "an 8"]);
        assert_eq!(
            ["Ally", "Elf", "hidden card"].map(|noun| count(2, noun)),
            ["2 Allies", "2 Elves", "2 hidden cards"]
        );
        assert_eq!([amount("1 more", "Coins"), amount("2", "Mana")], ["1 more Coin", "2 Mana"]);
    }
}
