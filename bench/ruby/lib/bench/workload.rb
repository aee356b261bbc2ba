# frozen_string_literal: true

module Bench
  # A folder with `schema.proto`, `schema.fbs` and `records.jsonl`.
  class Workload
    # The workloads in `parent`, with `addressbook50` before `addressbook100`.
    def self.list(parent)
      names = Dir.children(parent).select { |name| File.directory?(File.join(parent, name)) }
      raise Error, "#{parent} holds no workload" if names.empty?

      names.sort_by { |name| [name[/\D*/], name[/\d+/].to_i] }.map { |name| new(File.join(parent, name)) }
    end

    def initialize(folder)
      @folder = folder
    end

    def name = File.basename(@folder)

    def schema(format) = File.join(@folder, format == :flatbuffers ? "schema.fbs" : "schema.proto")

    def model = @model ||= Model.new(File.read(schema(:protobuf), encoding: "UTF-8"))

    # The JSON of each record, in the `plain` style.
    def plain_lines
      path = File.join(@folder, "records.jsonl")
      raise Error, "#{path} is empty" if File.empty?(path)

      File.foreach(path, encoding: "UTF-8").map { |line| JSON.generate(model.plain(JSON.parse(line))) }
    end
  end
end
