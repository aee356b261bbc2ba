//! Jobs that read a message and write it again, with the run-time engine and with generated code.

use std::fmt::Write;
use std::rc::Rc;

use anyhow::{Result, ensure};
use triwire::prelude::*;
use triwire_dynamic::{Converter, Format, MessageType, Options, Schema};

use crate::Job;
use generated::{Node, Row};

mod generated {
    triwire::include_schema!("scale.proto");
}

const FORMATS: [Format; 3] = [Format::Protobuf, Format::FlatBuffers, Format::Json];

fn write(node: &Node, format: Format) -> Result<Vec<u8>> {
    Ok(match format {
        Format::Protobuf => node.to_protobuf()?,
        Format::FlatBuffers => node.to_flatbuffers()?,
        _ => node.to_json()?.into(),
    })
}

fn read(input: &[u8], format: Format) -> Result<Node> {
    Ok(match format {
        Format::Protobuf => Node::from_protobuf(input)?,
        Format::FlatBuffers => Node::from_flatbuffers(input)?,
        _ => Node::from_json(input)?,
    })
}

/// A message as it is read, and as it must be written.
struct Sample {
    format: Format,
    input: Vec<u8>,
    output: Vec<u8>,
}

impl Sample {
    fn new(node: &Node, format: Format, input: Option<Vec<u8>>) -> Result<Rc<Self>> {
        let output = write(node, format)?;
        Ok(Rc::new(Self { format, input: input.unwrap_or_else(|| output.clone()), output }))
    }

    fn job(self: Rc<Self>, who: &str, work: impl Fn(&Self) -> Result<Vec<u8>> + 'static) -> Job {
        Job {
            name: format!("{:?}, {who}", self.format).replace("Json", "JSON"),
            input_len: self.input.len(),
            run: Box::new(move || {
                ensure!(work(&self)? == self.output, "the output is wrong");
                Ok(())
            }),
        }
    }

    fn engine(self: Rc<Self>, ty: MessageType) -> Job {
        self.job("engine", move |it| {
            let mut out = Vec::new();
            Converter::new(&ty, it.format, it.format, Options::new()).convert(&it.input, &mut out)?;
            Ok(out)
        })
    }
}

/// `input` gives the bytes to read, where they are not those that triwire writes.
fn jobs(node: &Node, formats: &[Format], input: impl Fn(Format) -> Option<Vec<u8>>) -> Result<Vec<Job>> {
    let ty = Schema::from_proto(include_str!("../scale.proto"))?.message("Node")?;
    let mut jobs = Vec::new();
    for &format in formats {
        let sample = Sample::new(node, format, input(format))?;
        jobs.push(sample.clone().engine(ty.clone()));
        jobs.push(sample.job("generated", |it| write(&read(&it.input, it.format)?, it.format)));
    }
    Ok(jobs)
}

/// Rows that have the fields whose bits are set in their `masks`.
fn rows(masks: impl Iterator<Item = usize>) -> Result<Node> {
    let row = |mask: usize| {
        let mut text = format!(r#"{{"name":"{mask:056}""#);
        for number in (2..=15).filter(|number| mask >> (number - 2) & 1 != 0) {
            write!(text, r#","f{number}":{}"#, 1000 + number)?;
        }
        Ok(Row::from_json(text + "}")?)
    };
    Ok(Node { rows: masks.map(row).collect::<Result<_>>()?, ..Node::default() })
}

const ALL_FIELDS: usize = (1 << 14) - 1;

pub fn large(percent: usize) -> Result<Vec<Job>> {
    jobs(&rows((0..9_804 * percent).map(|_| ALL_FIELDS))?, &FORMATS, |_| None)
}

pub fn vtables(percent: usize) -> Result<Vec<Job>> {
    // An odd factor permutes the masks, so that both sizes have as many fields on average.
    jobs(&rows((0..100 * percent).map(|row| (row * 9973) & ALL_FIELDS))?, &[Format::FlatBuffers], |_| None)
}

/// In Protobuf and JSON the keys come in no order.
pub fn map(percent: usize) -> Result<Vec<Job>> {
    let key = |index: usize| format!("key {:08x}", (index as u32).wrapping_mul(0x9e37_79b1));
    let entries: Vec<_> = (0..10_000 * percent).map(|index| (key(index).into(), index as i64)).collect();
    let node = |entries: &[_]| Node { index: entries.iter().cloned().collect(), ..Node::default() };
    let protobuf = entries.chunks(1).map(|entry| node(entry).to_protobuf());
    let protobuf = protobuf.collect::<Result<Vec<_>, _>>()?.concat();
    let members: Vec<_> = entries.iter().map(|(key, value)| format!(r#""{key}":"{value}""#)).collect();
    jobs(&node(&entries), &FORMATS, |format| match format {
        Format::Protobuf => Some(protobuf.clone()),
        Format::Json => Some(format!(r#"{{"index":{{{}}}}}"#, members.join(",")).into()),
        _ => None,
    })
}

/// Both the depth and the bytes grow, so moving the bytes once for each level would take a hundred times as long.
pub fn nested(percent: usize) -> Result<Vec<Job>> {
    let core = Node { blob: vec![7; 1_000_000 * percent], ..Node::default() };
    let wrap = |inner, _| Node { child: Some(Box::new(inner)), ..Node::default() };
    jobs(&(0..percent * 6 / 10).fold(core, wrap), &FORMATS, |_| None)
}

pub fn reversed(percent: usize) -> Result<Vec<Job>> {
    let node = rows((0..1000 * percent).map(|_| ALL_FIELDS))?;
    let rows = vec![reverse(&node.rows[0].to_json()?); node.rows.len()];
    jobs(&node, &[Format::Json], |_| Some(format!(r#"{{"rows":[{}]}}"#, rows.join(",")).into()))
}

/// A hundred objects of a type that grows wider.
pub fn wide(percent: usize) -> Result<Vec<Job>> {
    let numbers = || 1..=100 * percent;
    let fields: String = numbers().map(|number| format!("int32 f{number:05} = {number};")).collect();
    let schema = format!(r#"syntax = "proto3"; message W {{ {fields} }} message L {{ repeated W w = 1; }}"#);
    let members: Vec<_> = numbers().map(|number| format!(r#""f{number:05}":1"#)).collect();
    let object = format!("{{{}}}", members.join(","));
    let list = |object: &str| format!(r#"{{"w":[{}]}}"#, [object; 100].join(",")).into();
    let sample = Sample { format: Format::Json, input: list(&reverse(&object)), output: list(&object) };
    Ok(vec![Rc::new(sample).engine(Schema::from_proto(&schema)?.root()?)])
}

/// Of a flat object that has no comma in its strings.
fn reverse(object: &str) -> String {
    format!("{{{}}}", object[1..object.len() - 1].rsplit(',').collect::<Vec<_>>().join(","))
}
