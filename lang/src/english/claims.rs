//! The name of a Boolean, as a clause.

use super::{is_plural, possessive, spaced, without_s};

/// How a claim stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Holds,
    Fails,
    Begins,
    Ends,
}

impl From<bool> for Standing {
    fn from(holds: bool) -> Standing {
        if holds { Standing::Holds } else { Standing::Fails }
    }
}

/// What the name of a Boolean says: `IsNew`, `HasPassed`, `SitsOut`, `HeartsAreBroken`.
pub struct Claim {
    /// What it is about, if the name says that itself.
    pub subject: Option<String>,
    verb: String,
    rest: String,
}

fn is_participle(word: &str) -> bool {
    const IRREGULAR: &str = "been begun bid bought cast dealt done drawn gone led lost made paid said seen spent won";
    word.ends_with("ed") || word.len() > 4 && word.ends_with("en") || IRREGULAR.split(' ').any(|own| own == word)
}

impl Claim {
    /// With `is_alone`, there is no holder for it to be about.
    pub fn of(name: &str, is_alone: bool) -> Claim {
        let name = spaced(name).to_lowercase();
        let words: Vec<&str> = name.split_whitespace().collect();
        let is_helper = |word: &&str| ["is", "are", "was", "has", "have", "can", "may", "must", "will"].contains(word);
        let claim = |subject: &[&str], verb: &str, rest: &[&str]| Claim {
            subject: (!subject.is_empty()).then(|| subject.join(" ")),
            verb: verb.to_owned(),
            rest: rest.join(" "),
        };
        match (&words[..], words.iter().position(is_helper)) {
            (["is", subject @ .., last], _)
                if is_alone
                    && subject.last() != Some(&"to")
                    && (is_participle(last) || ["over", "open"].contains(last)) =>
            {
                claim(subject, "is", &[last])
            }
            (_, Some(at)) => claim(&words[..at], words[at], &words[at + 1..]),
            ([first, rest @ ..], _) if first.ends_with('s') && !first.ends_with("ss") && !first.ends_with("us") => {
                claim(&[], first, rest)
            }
            ([first, _, ..], _) if is_participle(first) => claim(&[], "has", &words),
            _ => claim(&[], "is", &words),
        }
    }

    /// Whether it reads well with a second thing after it, as `Beats`, `CanReach` and `IsNextTo` do.
    pub fn takes_object(&self) -> bool {
        let last = self.rest.rsplit(' ').next().unwrap_or_default();
        self.verb != "is" || ["above", "below", "by", "in", "of", "on", "than", "to", "with"].contains(&last)
    }

    /// "is no longer new", "have not passed".
    pub fn predicate(&self, standing: Standing, is_several: bool) -> String {
        use Standing::*;
        let agree = |verb: &str| if is_several { without_s(verb) } else { verb.to_owned() };
        let (verb, is_have) = (agree(&self.verb), matches!(&*self.verb, "has" | "have"));
        let is_helper = ["is", "are", "was", "can", "may", "must", "will"].contains(&&*self.verb)
            || is_have && self.rest.split(' ').next().is_some_and(is_participle);
        let start = match (standing, is_helper) {
            (Holds, _) => verb,
            (Fails, true) if verb == "can" => "cannot".to_owned(),
            (Fails, true) => format!("{verb} not"),
            (Fails, false) if is_have => format!("{verb} no"),
            (Fails, false) => format!("{} not {}", agree("does"), without_s(&self.verb)),
            (Begins, true) => format!("{verb} now"),
            (Begins, false) => format!("now {verb}"),
            (Ends, true) => format!("{verb} no longer"),
            (Ends, false) => format!("no longer {verb}"),
        };
        format!("{start} {}", self.rest).trim_end().to_owned()
    }

    /// The whole clause. `holder` is absent for a property of the game.
    pub fn about(&self, holder: Option<&str>, standing: Standing) -> String {
        let subject = match (holder, &self.subject) {
            (Some(holder), Some(own)) => format!("{} {own}", possessive(holder)),
            (Some(holder), None) => holder.to_owned(),
            (None, Some(own)) if is_plural(own) => own.clone(),
            (None, Some(own)) => format!("the {own}"),
            (None, None) if self.verb == "is" && self.rest.contains(' ') => "it".to_owned(),
            (None, None) => "the game".to_owned(),
        };
        format!("{subject} {}", self.predicate(standing, subject == "you"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_of_a_boolean_makes_a_clause() {
        let said = |holder: Option<&str>, name, standing| Claim::of(name, holder.is_none()).about(holder, standing);
        assert_eq!(said(Some("Fen"), "IsNew", Standing::Ends), "Fen is no longer new");
        assert_eq!(said(Some("you"), "HasRoom", Standing::Fails), "you have no room");
        assert_eq!(said(Some("you"), "HasPassed", Standing::Fails), "you have not passed");
        assert_eq!(said(Some("P2"), "SitsOut", Standing::Fails), "P2 does not sit out");
        assert_eq!(said(Some("Toad"), "Angry", Standing::Begins), "Toad is now angry");
        assert_eq!(said(None, "HeartsAreBroken", Standing::Begins), "hearts are now broken");
        assert_eq!(said(None, "IsLastToBid", Standing::Holds), "it is last to bid");
        assert_eq!(said(None, "IsBiddingOver", Standing::Holds), "the bidding is over");
    }
}
