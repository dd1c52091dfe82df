//! A bot as JSON that needs no other file: its name, and what it has learnt.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Bot, BotFile};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Portable {
    name: String,
    trained: Option<Arc<BotFile>>,
}

/// A trained bot takes its file with it, and leaves the file's folder behind.
impl Serialize for Bot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut bot, trained) = (self.clone(), self.file.clone().and_then(Result::ok));
        if let Some(name) =
            Path::new(&self.policy).file_name().filter(|name| trained.is_some() && **name != *self.policy)
        {
            // It stays a path, so that it is not taken for a strategy of the game.
            bot.policy = format!("./{}", name.display());
        }
        Portable { name: bot.to_string(), trained }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Bot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Bot, D::Error> {
        let Portable { name, trained } = Portable::deserialize(deserializer)?;
        let bot = Bot::named(&name).map_err(|error| de::Error::custom(error.in_words()))?;
        Ok(Bot { file: trained.map(Ok), ..bot })
    }
}
