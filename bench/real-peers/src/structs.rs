//! Seeded meshes: a large vector of structs.

use std::array;

use anyhow::Result;
use bench_harness::{Contender, Records};
use fastrand::Rng;
use flatbuffers::{FlatBufferBuilder, WIPOffset};
use prost::Message;

use crate::Source;
use crate::generated::flatbuffers::structs::flatc::{Mesh, MeshArgs, Vec3, Vertex};
use crate::generated::protobuf::structs::prost as proto;

const MESHES: usize = 4;
const MEAN_VERTICES: usize = 24_000;

/// The same records in Protobuf and in FlatBuffers.
pub fn generate(source: &Source) -> Result<(Records, Records)> {
    let (mut rng, mean) = (Rng::with_seed(1), source.count(MEAN_VERTICES) as u32);
    let [mut protobuf, mut flatbuffers]: [Records; 2] = Default::default();
    for index in 0..MESHES {
        let name = format!("terrain/chunk-{index}");
        let vertices: Vec<_> = (0..rng.u32(mean / 2..mean * 3 / 2)).map(|_| vertex(&mut rng)).collect();
        let mut builder = FlatBufferBuilder::new();
        let root = build(&name, &vertices, &mut builder);
        builder.finish_minimal(root);
        flatbuffers.push(builder.finished_data());
        protobuf
            .push(&proto::Root { name, vertices: vertices.iter().map(to_proto).collect() }.encode_to_vec());
    }
    Ok((protobuf, flatbuffers))
}

/// The flatbuffers crate's best form: the structs are kept as it stores them, where its object API converts each.
pub fn direct_builder() -> Contender {
    let prepare = |input: &[u8]| {
        let mesh = flatbuffers::root::<Mesh>(input)?;
        let vertices: Vec<Vertex> = mesh.vertices().into_iter().flatten().copied().collect();
        Ok((mesh.name().unwrap_or_default().to_owned(), vertices))
    };
    bench_rust_peers::flatbuffers::building(prepare, |(name, vertices), builder| {
        build(name, vertices, builder)
    })
}

fn build(
    name: &str,
    vertices: &[Vertex],
    builder: &mut FlatBufferBuilder<'static>,
) -> WIPOffset<Mesh<'static>> {
    let args =
        MeshArgs { name: Some(builder.create_string(name)), vertices: Some(builder.create_vector(vertices)) };
    Mesh::create(builder, &args)
}

fn vertex(rng: &mut Rng) -> Vertex {
    let [position, normal] = [500.0, 1.0].map(|reach| {
        let [x, y, z] = array::from_fn(|_| (rng.f32() * 2.0 - 1.0) * reach);
        Vec3::new(x, y, z)
    });
    Vertex::new(&position, &normal, rng.f32(), rng.f32(), rng.u32(..), rng.u16(..200))
}

fn to_proto(vertex: &Vertex) -> proto::Vertex {
    let vector = |vector: &Vec3| Some(proto::Vec3 { x: vector.x(), y: vector.y(), z: vector.z() });
    proto::Vertex {
        position: vector(vertex.position()),
        normal: vector(vertex.normal()),
        u: vertex.u(),
        v: vertex.v(),
        colour: vertex.colour(),
        bone: vertex.bone().into(),
    }
}
