// Loads synonyms.txt from a folder as Solr does, and prints the terms that each line of input becomes.

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.Map;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;

class Rules {
    public static void main(String[] arguments) throws Exception {
        var settings = new java.util.HashMap<>(Map.of("synonyms", "synonyms.txt", "ignoreCase", "true"));
        if (arguments.length > 1) settings.put("tokenizerFactory", arguments[1]);
        var analyzer = CustomAnalyzer.builder(Path.of(arguments[0]))
            .withTokenizer("standard").addTokenFilter("lowercase").addTokenFilter("synonymGraph", settings).build();
        var input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; System.out.println()) {
            try (var stream = analyzer.tokenStream("", line)) {
                var term = stream.addAttribute(CharTermAttribute.class);
                for (stream.reset(); stream.incrementToken(); ) System.out.print(term + " ");
            }
        }
    }
}
