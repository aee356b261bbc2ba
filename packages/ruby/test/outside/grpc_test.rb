# frozen_string_literal: true

require_relative "serving"
require "google/protobuf/wrappers_pb"

# Every kind of call through the grpc gem.
class GrpcTest < Minitest::Test
  include Serving

  SCHEMA = Triwire::Schema.from_proto(<<~PROTO)
    syntax = "proto3";
    message Ask { int32 number = 1; }
    message Answer { string text = 2; }
  PROTO
  Ask = SCHEMA.type("Ask")
  Answer = SCHEMA.type("Answer")
  Official = Google::Protobuf::Int32Value

  # It answers a number with what its block makes of it.
  class Service
    include GRPC::GenericService
    self.marshal_class_method = :encode
    self.unmarshal_class_method = :decode
    self.service_name = "Service"
    rpc :Unary, Ask, Answer
    rpc :Gather, stream(Ask), Answer
    rpc :Spread, Ask, stream(Answer)
    rpc :Chat, stream(Ask), stream(Answer)
    rpc :ToOfficial, Ask, Official
    rpc :FromOfficial, Official, Answer

    def initialize(&answer) = @answer = answer
    def unary(ask, _call) = @answer.call(ask[:number])
    def gather(call) = @answer.call(call.each_remote_read.sum { _1[:number] })
    def spread(ask, _call) = [@answer.call(ask[:number])]
    def chat(asks) = asks.lazy.map { @answer.call(_1[:number]) }
    def to_official(ask, _call) = Official.new(value: ask[:number])
    def from_official(ask, _call) = @answer.call(ask.value)
  end

  CALLS = [->(stub, ask) { stub.unary(ask) }, ->(stub, ask) { stub.gather([ask]) },
           ->(stub, ask) { stub.spread(ask).to_a.first }, lambda { |stub, ask|
                                                            stub.chat([ask]).to_a.first
                                                          }].freeze

  def test_a_plain_hash_goes_both_ways
    serving(Service.new { { text: _1.to_s } }) do |stub|
      CALLS.each { assert_equal({ text: "7" }, _1.call(stub, { number: 7 })) }
      assert_equal 7, stub.to_official({ number: 7 }).value
      assert_equal({ text: "7" }, stub.from_official(Official.new(value: 7)))
      assert_raises(Triwire::Error) { stub.unary({ number: "7" }) }
    end
  end

  def test_a_hash_may_name_its_type
    serving(Service.new { Answer.with(ignore_unknown: true)[text: _1.to_s, other: 1] }) do |stub|
      CALLS.each { assert_equal({ text: "7" }, _1.call(stub, Ask[number: 7])) }
    end
  end

  def test_an_answer_that_cannot_be_encoded_ends_the_call
    [{ text: 7 }, Answer[text: 7], nil].each do |answer|
      serving(Service.new { answer }) do |stub|
        CALLS.each do |call|
          error = assert_raises(GRPC::Unknown) { call.call(stub, { number: 7 }) }
          assert_match(/Triwire::Error: .*expected a/, error.details)
        end
      end
    end
  end
end
