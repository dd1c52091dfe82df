//! Wording that messages share: near misses, lists, articles and plurals.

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
pub fn suggest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    if let Some(near) = closest(wrong, candidates.iter().copied()) {
        return format!("did you mean `{near}`?");
    }
    if candidates.is_empty() {
        return otherwise.to_owned();
    }
    let known = list(candidates.iter().map(|name| format!("`{name}`")), "and");
    if otherwise.is_empty() { format!("there is {known}") } else { format!("there is {known}; {otherwise}") }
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

/// "an Arm", "a Leg".
pub fn a(noun: &str) -> String {
    let vowel = noun.chars().find(|c| c.is_alphanumeric()).is_some_and(|first| "AEIOUaeiou".contains(first));
    format!("{} {noun}", if vowel { "an" } else { "a" })
}

/// "1 card", "2 cards".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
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
