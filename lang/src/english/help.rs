//! Advice on how to mend a mistake.

use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Help {
    pub text: String,
    /// The right spelling of a word, if that is what the text advises. An editor offers it as a quick fix.
    pub spelling: Option<String>,
}

impl Help {
    pub fn did_you_mean(right: &str) -> Help {
        Help { text: format!("did you mean `{right}`?"), spelling: Some(right.to_owned()) }
    }

    pub fn keyword_case(right: &str) -> Help {
        Help { text: format!("keywords are lower case: write `{right}`"), spelling: Some(right.to_owned()) }
    }

    pub fn name_case(right: &str) -> Help {
        Help { text: format!("names start with a capital: `{right}`"), spelling: Some(right.to_owned()) }
    }
}

impl From<String> for Help {
    fn from(text: String) -> Help {
        Help { text, spelling: None }
    }
}

impl From<&str> for Help {
    fn from(text: &str) -> Help {
        text.to_owned().into()
    }
}

impl From<&String> for Help {
    fn from(text: &String) -> Help {
        text.clone().into()
    }
}

impl From<Help> for String {
    fn from(help: Help) -> String {
        help.text
    }
}

impl fmt::Display for Help {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
