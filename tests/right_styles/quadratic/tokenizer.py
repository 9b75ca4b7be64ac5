"""Right, and slow: every step copies all that is left, or all that was found."""


class Tokenizer:
    @staticmethod
    def get_tokens_from_line(line):
        tokens = []
        while line:
            size = 1
            while line[0].isalnum() and line[size:size + 1].isalnum():
                size += 1
            if not line[0].isspace():
                tokens = tokens + [line[:size]]
            line = line[size:]
        return tokens

    @staticmethod
    def get_tokens_from_file(filename):
        try:
            file = open(filename, encoding="utf-8")
        except OSError:
            print("Error reading file!")
            return []
        tokens = []
        for line in file.readlines():
            for token in Tokenizer.get_tokens_from_line(line=line):
                tokens = tokens + [token]
        file.close()
        return tokens
