//! The form of a verb that follows "has".

/// Each verb that games are likely to use whose participle follows no rule, and that participle.
const IRREGULAR: &str = "be been beat beaten begin begun bet bet bid bid break broken bring brought build built buy bought \
    cast cast catch caught choose chosen cut cut deal dealt dig dug do done draw drawn eat eaten feed fed fight fought find found \
    flee fled freeze frozen get got give given go gone grow grown have had hide hidden hit hit hold held hurt hurt keep kept \
    lay laid lead led leave left lose lost make made pay paid put put run run say said see seen sell sold send sent set set \
    shoot shot show shown spend spent split split spring sprung stand stood steal stolen strike struck take taken \
    throw thrown win won";

/// "play" to "played", and "draw" to "drawn".
pub fn past_participle(verb: &str) -> String {
    let irregular: Vec<&str> = IRREGULAR.split_whitespace().collect();
    if let Some(pair) = irregular.chunks(2).find(|pair| pair[0] == verb) {
        return pair[1].to_owned();
    }
    let is_vowel = |letter: &char| "aeiou".contains(*letter);
    let letters: Vec<char> = verb.chars().collect();
    match letters[..] {
        [.., 'e'] => format!("{verb}d"),
        [.., before, 'y'] if !is_vowel(&before) => format!("{}ied", &verb[..verb.len() - 1]),
        [.., vowel, last]
            if is_vowel(&vowel) && letters.iter().filter(|own| is_vowel(own)).count() == 1 && !"wxy".contains(last) =>
        {
            format!("{verb}{last}ed")
        }
        _ => format!("{verb}ed"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_participle_follows_the_spelling_of_its_verb() {
        let verbs = ["play", "draw", "invoke", "copy", "tap", "pass", "discard", "throw"];
        let participles = ["played", "drawn", "invoked", "copied", "tapped", "passed", "discarded", "thrown"];
        assert_eq!(verbs.map(super::past_participle), participles);
    }
}
