import type { Command } from 'commander';

/**
 * Lets `--verdicts a.csv b.csv` name two files. A variadic flag would also take the input of `--verdicts a.csv in.csv`,
 * so the parser reads `b.csv` as an input, and this moves it if another input comes first.
 */
export function acceptVerdictLists(command: Command): Command {
  return command.hook('preAction', () => {
    const [words, [inputs]] = [command.parent?.args ?? [], command.processedArgs as string[][]];
    for (const [index, word] of words.entries()) {
      if (word !== '--verdicts') continue;
      for (const path of words.slice(index + 2)) {
        const inputIndex = inputs.lastIndexOf(path);
        if (inputIndex < 1) break;
        command.setOptionValue(
          'verdicts',
          [command.getOptionValue('verdicts'), ...inputs.splice(inputIndex, 1)].flat(),
        );
      }
    }
  });
}
