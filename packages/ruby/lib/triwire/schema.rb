# frozen_string_literal: true

module Triwire
  # A compiled .proto or .fbs, with all that it imports. Threads can share it, and its types.
  class Schema
    class << self
      # Compiles a .proto, a .fbs, a descriptor set or a .bfbs. Its own folder is searched last for imports.
      def load(path, include: [])
        compile(File.path(path), nil, folders(include))
      end

      def from_proto(text, include: [])
        compile("schema.proto", String.new(text), folders(include))
      end

      def from_fbs(text, include: [])
        compile("schema.fbs", String.new(text), folders(include))
      end

      private :compile

      private

      def folders(paths)
        [paths].flatten.map { |path| File.path(path) }
      end
    end

    # The message or table that has this full name, or the only one whose name ends in it. The options are
    # those of Type#with.
    def type(name, **options)
      make_type(name.to_s, options)
    end

    # The schema's root_type, or else its only message that no other uses.
    def root(**options)
      make_type(nil, options)
    end

    private

    def make_type(name, options)
      build_type(name, options).tap { |type| type.send(:remember, self, options) }
    end

    private :build_type
  end
end
