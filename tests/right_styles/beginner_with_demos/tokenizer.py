"""Indexes and while loops, a print left in, and a demo with no guard."""


class Tokenizer:
    @staticmethod
    def get_tokens_from_line(line):
        result = []
        i = 0
        while i < len(line):
            j = i + 1
            if line[i].isalpha() or line[i].isdigit():
                while j < len(line) and (line[j].isalpha() or line[j].isdigit()):
                    j = j + 1
            if not line[i].isspace():
                result.append(line[i:j])
            i = j
        return result

    @staticmethod
    def get_tokens_from_file(filename):
        print("opening", filename)
        try:
            f = open(filename, encoding="utf-8")
            lines = f.readlines()
            f.close()
        except OSError:
            print("Error reading file!")
            return []
        result = []
        for i in range(len(lines)):
            result = result + Tokenizer.get_tokens_from_line(lines[i].strip())
        return result


print(Tokenizer.get_tokens_from_line("Does it work?"))
print(Tokenizer.get_tokens_from_file("my_own_story.txt"))

if __name__ == "__main__":
    while True:
        print(Tokenizer.get_tokens_from_line(input("Line: ")))
