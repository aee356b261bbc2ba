//! triwire's contenders.

use std::path::Path;

use anyhow::Result;
use bench_harness::Contender;
use triwire_dynamic::{Converter, Format, JsonStyle, Message, MessageType, Options, Schema};

pub struct Triwire(MessageType);

impl Triwire {
    pub fn load(schema: &Path) -> Result<Self> {
        Ok(Self(Schema::load(schema)?.root()?))
    }

    pub fn protobuf_decode(&self) -> [Contender; 2] {
        let ty = self.0.clone();
        let fresh = move |input: &[u8]| {
            let mut message = Message::new(&ty);
            decode(&mut message, input)?;
            Ok(message)
        };
        [
            Contender::new("triwire", Message::new(&self.0), decode, encode),
            Contender::fresh("triwire (fresh)", fresh, encode),
        ]
    }

    pub fn protobuf_to_json(&self) -> Contender {
        self.convert(Format::Protobuf, Format::Json)
    }

    pub fn json_to_protobuf(&self) -> Contender {
        self.convert(Format::Json, Format::Protobuf)
    }

    pub fn flatbuffers_to_json(&self) -> Contender {
        self.convert(Format::FlatBuffers, Format::Json)
    }

    pub fn json_to_flatbuffers(&self) -> Contender {
        self.convert(Format::Json, Format::FlatBuffers)
    }

    fn convert(&self, from: Format, to: Format) -> Contender {
        let mut converter = Converter::new(&self.0, from, to, Options::new().json_style(JsonStyle::Plain));
        Contender::appending("triwire", move |input, out| Ok(converter.convert(input, out)?))
    }
}

fn decode(message: &mut Message, input: &[u8]) -> Result<()> {
    Ok(message.decode(Format::Protobuf, input)?)
}

fn encode(message: &Message) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    message.encode(Format::Protobuf, &mut out)?;
    Ok(out)
}
